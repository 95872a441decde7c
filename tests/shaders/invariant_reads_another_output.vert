// The position is made from what was stored to `shade`.
// has: OpFMul
#version 450
layout(location = 0) in vec2 place;
layout(location = 0) out float shade[2];
invariant gl_Position;
void main() {
    float zero = 0.0;
    shade[0] = place.x * zero;
    gl_Position = vec4(shade[int(place.y)]);
}
