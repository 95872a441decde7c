// WGSL cannot write one, whether it comes from bits, from folding or from a rule.
// [*] lacks: 0x1p\+128
// input: 1
// expect: 1 0x7f800000
// target: vulkan1.1
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { float w[]; };
void main() {
    uint bits = 0x7f800000u;
    float large = 1e30;
    w[1] = uintBitsToFloat(bits);
    w[2] = large * large;
    w[3] = (w[4] > 0.0 ? 1e30 : 1.0) * large;
}
