// Arguments are copied in and out, so two of them never alias, even when they name one variable.
// removes: OpFunctionCall
// lacks: OpVariable %\w+ Function
// input: 5
// expect: 5 11
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint bump(inout uint a, inout uint b) {
    a += 1;
    return a + b;
}
void main() {
    uint x = w[0];
    w[1] = bump(x, x);
}
