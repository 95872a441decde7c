// GLSL ES 1.00 has no integer minimum, no logic on integers, and no array that is given its value whole.
// lacks: SMin|SAbs|OpBitwise|OpShift|OpCompositeConstruct %_arr
// through: es100
#version 450
layout(binding = 0) uniform Numbers { int a, b; };
layout(location = 0) out vec4 colour;
void main() {
    float table[2];
    table[0] = float(a < b ? a : b);
    table[1] = float(a < 0 ? -a : a);
    colour = vec4(table[b], (a > 0 ? 4 : 8) / 4, 0.0, 1.0);
}
