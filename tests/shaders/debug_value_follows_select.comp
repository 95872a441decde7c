// After the branch has gone, `r` shows the select; `unused` shows nothing rather than its first value.
// compile: -gV
// removes: OpSelectionMerge
// has: (%\w+) = OpSelect [\s\S]*DebugValue %\w+ \1\b
// has: (%\w+) = OpUndef [\s\S]*DebugValue (%\w+) %uint_77 [\s\S]*DebugValue \2 \1\b
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint r = w[0], unused = 77u;
    if (r > 9u)
        r = 3u;
    unused = r * r;
    w[1] = r;
}
