// Returns from inside a loop and a switch become exits of the inlined body.
// removes: OpFunctionCall
// count: 1 OpFunction\b
// input: 3 9 4 7
// expect: 1 102 50 7
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint find(uint wanted) {
    for (uint i = 0; i < w[0]; i++) {
        switch (w[i + 1] - wanted) {
        case 0: return i;
        case 5: continue;
        case 1: return 100 + wanted / 4;
        }
    }
    return 50;
}
void main() {
    uint a = find(4), b = find(8), c = find(20);
    w[0] = a;
    w[1] = b;
    w[2] = c;
}
