// Once the loop is gone the array's indices are constants, and it is split.
// removes: OpLoopMerge
// lacks: OpVariable %\w+ Function
// [--disable unroll] has: OpLoopMerge
// input: 1 2 3 4
// expect: 4 3 2 1
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint held[4];
    [[unroll]] for (int i = 0; i < 4; i++)
        held[i] = w[i];
    [[unroll]] for (int i = 3; i >= 0; i--)
        w[3 - i] = held[i];
}
