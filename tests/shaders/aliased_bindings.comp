// Two bindings may be one buffer, and two run-time indices may be equal.
// input: 0 0 3 3
// expect: 2 2 3 8 8
#version 450
layout(binding = 0) buffer Words { uint w[]; };
layout(binding = 1) buffer Other { uvec2 pairs[]; };
void main() {
    w[0] = 1;
    pairs[0].x = 2;
    w[1] = w[0];
    uint i = w[2], j = w[3];
    w[i] = 7;
    w[j] = 8;
    w[4] = w[i];
}
