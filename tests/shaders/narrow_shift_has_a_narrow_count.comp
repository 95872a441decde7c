// The reader widens each count, and a constant one is then folded.
// has: OpShiftLeftLogical %uchar \S+ %uchar_3
// input: 3 5
// expect: 24 20
// through: cross
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Words { uint first, second; };
void main() {
    first = uint(uint8_t(first) << uint8_t(3));
    second = uint(int16_t(second) << int16_t(2));
}
