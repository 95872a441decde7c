// removes: OpFDiv %v4float
// removes: OpFAdd %v4float
// input: 6.0 2.0
// expect: 6.0 2.0 _ _ 4.0 4.0 4.0 4.0
// through: cross wgpu
#version 450
layout(binding = 0) buffer Data { float a, b; vec4 result; };
void main() { result = vec4(a) / vec4(b) + vec4(1.0); }
