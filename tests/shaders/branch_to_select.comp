// has: OpSelect\b
// removes: OpBranchConditional
// [--disable flatten] has: OpBranchConditional
// input: 3 4
// expect: 7
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint a = w[0], b = w[1], r = a;
    if (a < b)
        r = a + b;
    w[0] = r;
}
