// removes: Op(ULessThan|UMod)\b
// count: 1 OpBitwiseAnd
// input: 29
// expect: 5
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint low = w[0] & 7;
    w[0] = low < 8 ? (low & 255) % 16 : 99;
}
