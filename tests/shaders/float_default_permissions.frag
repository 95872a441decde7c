// removes: OpFAdd
// [--strict-float] has: OpFAdd
#version 450
layout(location = 0) in float x;
layout(location = 0) out float colour;
void main() {
    float zero = 0.0;
    colour = x + zero;
}
