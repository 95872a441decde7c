// The inner loop's bound is known only once the outer one is unrolled.
// removes: OpLoopMerge
// input: 1 2 3 0 0
// expect: 1 2 3 4 1
// through: cross wgpu
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint sum = 0, found = 0;
    [[unroll]] for (uint i = 0; i < 3; i++)
        [[unroll]] for (uint j = 0; j < i; j++)
            sum += w[j];
    [[unroll]] for (; found < 3; found++)
        if (w[found] == 2)
            break;
    w[3] = sum;
    w[4] = found;
}
