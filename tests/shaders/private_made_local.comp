// removes: OpVariable %\w+ Private
// [--disable localize] has: OpIAdd
// input: 4
// expect: 4 13
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint total = 5;
void add(uint x) { total += x; }
void main() {
    add(w[0]);
    add(w[0]);
    w[1] = total;
}
