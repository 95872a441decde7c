// Each mark is a point at which a debugger must show the variable's value or none: after a select, in and after
// a loop, and for a member of an argument.
// compile: -gV
// removes: OpFunctionCall
// input: 12 5 2
// through: debugger
#version 450
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Words { uint w[]; };
layout(binding = 1) buffer Lies { layout(offset = 64) uint count; } lies;
struct Pair { uint first, second; };
uint sum(Pair pair) {
    if (pair.first > 2u)
        pair.second += 4u;
    debugPrintfEXT("pair.1", pair.second);
    return pair.first + pair.second;
}
void main() {
    uint r = w[0];
    if (r > 9u)
        r = 3u;
    debugPrintfEXT("r", r);
    for (uint i = 0u; i < w[2]; i++) {
        r = sum(Pair(r, w[1]));
        debugPrintfEXT("i", i);
    }
    debugPrintfEXT("r", r);
    w[3] = r;
}
