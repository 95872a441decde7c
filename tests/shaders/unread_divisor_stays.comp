// Nothing reads the quotient's second component, but a divisor of 0 there would be undefined behaviour.
// has: OpBitwiseOr
// input: 12 5 3 0
// expect: 4
#version 450
layout(binding = 0) buffer Data { uvec2 a; uvec2 b; };
void main() {
    uvec2 divisor = b;
    divisor.y |= 1;
    a.x = (a / divisor).x;
}
