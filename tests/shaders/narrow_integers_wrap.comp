// input: 200
// expect: 200 44 -56 0x100 144
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint8_t known = uint8_t(200);
    uint64_t wide = 1ul << 36;
    w[1] = uint(known + uint8_t(100));
    w[2] = int(int8_t(known));
    w[3] = uint(wide * 16 >> 32);
    w[4] = uint(uint8_t(w[0]) + known);
}
