// A store through a run-time index may hit any element.
// input: 2 1
// expect: 2 1 99 20 99
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint a[3] = uint[](10, 20, 30);
    a[w[0]] = 99;
    w[2] = a[2];
    w[3] = a[w[1]];
    uvec3 v = uvec3(1);
    v[w[1]] = 99;
    w[4] = v.y;
}
