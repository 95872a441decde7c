// The struct is never made, so the parameter is told member by member.
// compile: -gV
// removes: OpFunctionCall
// has: (%\w+) = OpString "span"[\s\S]* (%\w+) = OpExtInst .* DebugLocalVariable \1 [\s\S]*DebugValue \2 %uint_5 %\w+ %uint_1$
#version 450
layout(binding = 0) buffer Words { uint w[]; };
struct Span { uint start, size; };
uint end_of(Span span) { return span.start + span.size; }
void main() {
    w[1] = end_of(Span(w[0], 5u));
}
