// Only the position has to agree with another shader's.
// count: 1 OpFMul
// count: 1 Sin
// [--strict-float] count: 2 OpFMul
// [--strict-float] count: 2 Sin
#version 450
layout(location = 0) in vec2 place;
layout(location = 0) out float shade;
invariant gl_Position;
float wobble(float a, float b, float angle) { return a * b + sin(angle); }
void main() {
    gl_Position = vec4(wobble(place.x, 0.0, 0.7));
    shade = wobble(place.y, 0.0, 0.9);
}
