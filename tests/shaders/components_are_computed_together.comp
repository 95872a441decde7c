// count: 1 OpConvertSToF %v3float
// count: 1 OpIAdd
// [--disable vectorize] count: 3 OpIAdd
// input: 1 2 3 0
// expect: 1 2 3 0 2.0 4.0 6.0
// through: cross wgpu
#version 450
layout(binding = 0) buffer Data { ivec4 whole; vec3 real; };
void main() {
    ivec4 v = whole;
    real = vec3(float(v.x + 1), float(v.y + 2), float(v.z + 3));
}
