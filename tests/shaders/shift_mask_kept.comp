// SPIR-V does not mask a shift count, so the shader's own mask must stay.
// [*] has: OpBitwiseAnd
// input: 1 35
// expect: 8
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() { w[0] <<= w[1] & 31; }
