// The copy is only read, so the uniform is indexed instead.
// lacks: OpVariable %\w+ Function
#version 450
layout(binding = 0) uniform U { vec4 palette[16]; };
layout(location = 0) flat in int index;
layout(location = 0) out vec4 colour;
vec4 look_up(vec4 table[16], int i) { return table[i]; }
void main() { colour = look_up(palette, index); }
