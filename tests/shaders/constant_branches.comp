// removes: OpBranchConditional
// removes: OpSwitch
// count: 1 OpStore
// input: 0
// expect: 30
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint mode = 2, r = 0;
    if (mode > 5)
        w[1] = 1;
    switch (mode) {
    case 1: r += 5;
    case 2: r += 10;
    case 3: r += 20; break;
    default: w[2] = 1;
    }
    w[0] = r;
}
