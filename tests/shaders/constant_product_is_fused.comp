// (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, and 0 if the square is rounded first.
// removes: OpMatrixTimesVector
// has: OpConstant %float 5.96046448e-08
#version 450
layout(binding = 0) buffer Floats { vec2 product; };
void main() {
    mat2 m = mat2(1.000244140625, 0.0, -1.00048828125, 1.0);
    vec2 v = vec2(1.000244140625, 1.0);
    product = m * v;
}
