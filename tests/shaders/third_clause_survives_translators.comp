// Each loop has a `continue`, several phis, and more than a step in its third clause: arithmetic, a load at the
// counter, and a branch.
// removes: OpVariable \S+ Function
// target: vulkan1.1
// input: 3 0 0 0 7 20 3 4000
// expect: 3 8 30 27
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint count, mixed, sum, large, w[4], odd, others; };
#define BODY if ((w[i] & 1u) != 0u) { odd++; if (w[i] > 5u) continue; } others++;
void main() {
    uint a = 1u, b = 0u, c = 0u;
    for (uint i = 0u; i < count; a = (a ^ i) + 2u, i++) { BODY }
    for (uint i = 0u; i < count; b += w[i], i++) { BODY }
    for (uint i = 0u; i < count; c += w[i] > 5u ? w[i] : 0u, i++) { BODY }
    mixed = a;
    sum = b;
    large = c;
}
