// compile: -gV
// removes: OpFunctionCall
// lacks: OpVariable %\w+ Function
// has: DebugInlinedAt
// has: DebugLine
// has: DebugValue
// [--strip-debug] removes: Debug
// [--strip-nonsemantic] removes: NonSemantic
// [--strip-nonsemantic] has: OpName
// input: 7
// expect: 7 50
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint square(uint x) {
    uint product = x * x;
    return product;
}
void main() {
    uint r = square(w[0]);
    if (r > 9)
        r++;
    w[1] = r;
}
