// Loads of a uniform are as good as pure, and operands commute.
// count: 1 OpFMul
// count: 2 OpLoad
#version 450
layout(binding = 0) uniform U { float gain; };
layout(location = 0) in float x;
layout(location = 0) out vec2 colour;
void main() { colour = vec2(sin(gain * x), cos(x * gain)); }
