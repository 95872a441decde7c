// lacks: Op(IAdd|IMul|SDiv|Shift\w+|ExtInst|Convert\w+|BitCount|FMul)\b
// input: 0
// expect: -3 -2 0x7ffffffc 30 7 -1
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    int seven = -7, two = 2;
    float scale = 2.5;
    w[0] = seven / two;
    w[1] = seven >> two;
    w[2] = uint(seven) >> 1;
    w[3] = bitCount(seven);
    w[4] = uint(scale * float(two + 1));
    w[5] = findMSB(two - 2);
}
