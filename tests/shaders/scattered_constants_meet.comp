// count: 3 OpIAdd
// count: 4 OpIMul
// input: 10 200 3000
// expect: 10 200 3000 3213 30000 12600000
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint x = w[0], y = w[1], z = w[2];
    w[3] = x + 1 + y + z + 2;
    w[4] = (x * 3) * (y * 5);
    w[5] = z * 7 * y * 3;
}
