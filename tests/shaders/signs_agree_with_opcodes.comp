// Translators take the sign of these from their types.
// [*] has: OpShiftRightArithmetic %int
// [*] has: OpExtInst %int %\w+ SMax
// [*] has: OpBitCount %uint
// [*] lacks: OpSNegate %uint
// lacks: (%\w+) = OpLoad %uint[\s\S]*(OpConvertSToF %float|SMax) \1\b
// input: -20 3
// expect: -20 3 -3 3 -20.0 2 20
// target: vulkan1.1
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    int a = int(w[0]), b = int(w[1]);
    w[2] = uint(a >> b);
    w[3] = uint(max(a, b));
    w[4] = floatBitsToUint(float(a));
    w[5] = uint(bitCount(w[1]));
    w[6] = 0u - uint(a);
}
