// removes: Op(IAdd|IMul|BitwiseXor|BitwiseOr|Not)\b
// [--disable rules] has: OpIMul
// input: 6
// expect: 6 6
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint x = w[0], zero = 0, one = 1;
    w[1] = ~~((x + zero) * one) | (x ^ x);
}
