// count: 1 OpLoad
// count: 2 OpStore
// input: 3
// expect: 3 9 10
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint x = w[0];
    w[1] = 77;
    w[1] = x * x;
    w[2] = w[1] + 1;
}
