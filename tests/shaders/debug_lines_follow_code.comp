// compile: -g
// removes: OpFunctionCall
// has: OpLine %\w+ 14 0\n(?:(?!.*OpLine).*\n)*.*OpIMul
// has: OpLine %\w+ 18 0\n(?:(?!.*OpLine).*\n)*.*OpStore
// [--strip-debug] removes: OpLine|OpSource|OpString|OpName|OpMemberName|OpModuleProcessed
// [-O0 --strip-debug] removes: OpLine|OpSource|OpString|OpName|OpMemberName|OpModuleProcessed
// [--strip-nonsemantic] has: OpLine
// input: 7
// expect: 7 49
#version 450
layout(binding = 0) buffer Words { uint w[]; };

uint square(uint x) {
    return x * x;
}
void main() {
    uint r = square(w[0]);
    w[1] = r;
}
