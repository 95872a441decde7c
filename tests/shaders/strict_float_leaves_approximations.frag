// removes: Exp2
// [--strict-float] has: Exp2
#version 450
layout(location = 0) out float result;
void main() {
    float x = 0.7;
    result = exp2(x);
}
