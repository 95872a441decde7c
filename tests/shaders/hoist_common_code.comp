// The product moves before the branch. A quotient that only some paths want must not, as it may be undefined.
// count: 1 OpIMul
// count: 2 OpUDiv
// [--disable hoist] count: 2 OpIMul
// input: 6 0 1 0 0 0
// expect: 6 0 1 0 0 0
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint x = w[0], y = w[1];
    if (w[2] != 0)
        w[3] = x * y;
    else
        w[4] = x * y + 1;
    if (y != 0)
        w[5] = x / y;
    if (y > 1)
        w[6] = x / y;
}
