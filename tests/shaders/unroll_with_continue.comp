// The test of a loop that has a `continue` is read into the block that the `continue` leaves.
// removes: OpLoopMerge
// input: 1 2 4 8
// expect: 1 2 4 5
// through: cross
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint terms[3], total; };
void main() {
    uint sum = 0u;
    [[unroll]] for (int i = 0; i < 3; i++) {
        if (i == 1)
            continue;
        sum += terms[i];
    }
    total = sum;
}
