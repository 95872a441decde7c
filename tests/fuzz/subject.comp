// What fuzzed rules are applied to: common opcodes, on scalars and vectors, with and without constants.
#version 450
layout(binding = 0) buffer Values { int i[4]; uvec2 u[2]; vec2 v[2]; float f[4]; };
void main() {
    int a = i[0], b = i[1];
    i[2] = max((a + b) * 3 - (a << 2), -abs(b)) ^ (a & 255 | ~b) / 4;
    u[0] = u[0] % 8u + (u[1] >> a);
    f[0] = f[1] < 0.0 && a != b ? sqrt(f[2] * f[3] + 1.0) : min(float(a), -f[1]) / 2.0;
    v[0] = clamp(sin(v[1]) - v[0] * dot(v[0], v[1]), 0.0, 1.0);
}
