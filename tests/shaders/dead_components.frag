// removes: Sin
#version 450
layout(location = 0) in vec4 value;
layout(location = 0) out vec2 colour;
void main() {
    vec4 v = value;
    v.w = sin(v.x);
    colour = (v * value).xy;
}
