// -Os keeps a large function that is called often, and inlines one that is called once.
// removes: OpFunctionCall
// [-Os] count: 4 OpFunctionCall
// [--disable inline] count: 5 OpFunctionCall
// input: 1 2 3 4
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint scramble(uint x) {
    x = (x ^ x >> 16) * 0x45d9f3bu + w[8];
    x = (x ^ x >> 13) * 0x119de1f3u + w[9];
    x = (x ^ x >> 11) * 0x2c1b3c6du + w[10];
    return x ^ x >> 15;
}
uint once(uint x) { return x * x + w[11]; }
void main() { w[0] = once(scramble(w[0]) + scramble(w[1]) * scramble(w[2]) - scramble(w[3])); }
