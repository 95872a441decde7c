// Dividing by zero is undefined behaviour, so the division stays behind its test.
// [*] has: OpBranchConditional[\s\S]*OpUDiv
// input: 8 0
// expect: 1
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint a = w[0], b = w[1], r = 1;
    if (b != 0)
        r = a / b;
    w[0] = r;
}
