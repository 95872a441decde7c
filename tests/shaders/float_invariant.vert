// Another shader must get the same position, so nothing inexact happens upstream of it.
// [*] has: Invariant
// [*] has: OpFAdd[\s\S]*OpFSub
#version 450
layout(location = 0) in float x;
invariant gl_Position;
float wobble(float a, float b) { return (a + b) - b; }
void main() { gl_Position = vec4(wobble(x, 1e8)); }
