// [*] has: OpIsNan
// [*] has: OpIsInf
// [*] has: OpFUnordNotEqual
// [*] lacks: Fma
#version 450
layout(location = 0) in vec3 v;
layout(location = 0) out vec4 colour;
void main() {
    float x = v.x;
    colour = vec4(isnan(x), isinf(x), x != x, x * v.y + v.z);
}
