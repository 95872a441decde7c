// [*] has: OpSelectionMerge %\w+ DontFlatten
// input: 3 4
// expect: 7
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint a = w[0], b = w[1], r = a;
    [[dont_flatten]] if (a < b)
        r = a + b;
    w[0] = r;
}
