// lacks: OpBitField
// has: UMin
// through: es300
#version 450
layout(location = 0) flat in uvec2 words;
layout(location = 0) out uvec2 result;
void main() {
    uint a = words.x, b = words.y;
    result = uvec2((a >> 5u) & 63u, a < b ? a : b);
}
