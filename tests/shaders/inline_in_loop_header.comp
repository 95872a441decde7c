// Calls with control flow of their own, in a loop's condition and in its continuing block.
// removes: OpFunctionCall
// input: 6
// expect: 6 111 8
#version 450
layout(binding = 0) buffer Words { uint w[]; };
bool going(uint n) {
    if (n == 1)
        return false;
    w[2]++;
    return true;
}
uint next(uint n) {
    if (n % 2 == 0)
        return n / 2;
    return 3 * n + 1;
}
void main() {
    uint sum = 57;
    for (uint n = w[0]; going(n); n = next(n))
        sum += n;
    w[1] = sum;
}
