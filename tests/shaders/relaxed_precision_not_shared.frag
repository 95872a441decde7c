// The two products differ in precision, so the exact one must not take the relaxed one's value.
// [*] count: 2 OpFMul
// [*] has: OpDecorate %(\w+) RelaxedPrecision[\s\S]*%\1 = OpFMul
#version 450
layout(location = 0) in mediump float x;
layout(location = 0) out mediump float rough;
layout(location = 1) out highp float exact;
void main() {
    rough = x * x;
    highp float wide = x;
    exact = wide * wide;
}
