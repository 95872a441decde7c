// One loop forbids it, one is too long, and -Os finds the third too large.
// [*] has: OpLoopMerge %\w+ %\w+ DontUnroll
// count: 2 OpLoopMerge
// [-Os] count: 3 OpLoopMerge
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    [[dont_unroll]] for (uint i = 0; i < 2; i++)
        w[i] += w[9];
    [[unroll]] for (uint i = 0; i < 100000000; i++)
        w[i & 7] += w[9];
    [[unroll]] for (uint i = 0; i < 16; i++)
        w[i] = w[i + 1] * w[i + 2] + w[i + 3];
}
