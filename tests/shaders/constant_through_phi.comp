// The flag can only ever be 1, even round the loop.
// removes: %uint_77\b
// input: 3
// expect: 3 3
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint flag = 1;
    for (uint i = 0; i < w[0]; i++) {
        w[1] += flag;
        if (w[2] > 0)
            flag = 1;
    }
    if (flag != 1)
        w[1] = 77;
}
