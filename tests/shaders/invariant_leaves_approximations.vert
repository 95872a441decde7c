// A device's sine and quotient are not the host's; its sum is.
// has: Sin
// has: OpFDiv
// removes: OpFAdd
#version 450
layout(location = 0) in vec4 place;
invariant gl_Position;
void main() {
    float angle = 0.7, three = 3.0;
    gl_Position = place * vec4(sin(angle), 1.0 / three, angle + three, 1.0);
}
