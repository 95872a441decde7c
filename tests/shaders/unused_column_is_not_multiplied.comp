// removes: OpVectorTimesMatrix %v4float
// removes: OpFSub
// input: 1.0 2.0 3.0 4.0
// expect: 1.0 2.0 3.0 4.0 11.0 5.0 10.0
// through: cross wgpu
#version 450
layout(binding = 0) buffer Data { vec2 a, b; vec3 result; };
void main() { result = (a * mat4x2(a, b, a + a, a - b)).yxz; }
