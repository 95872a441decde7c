// Unrolled, `copy` gets a constant, is indexed, and gets another value, all in one block.
// removes: OpLoopMerge
// input: 1 1
// expect: 1 1 8
// through: cross
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint written, read, total; };
void main() {
    uint sum = 2u, pair[2] = uint[](3u, 4u), at = written & 1u, from = read & 1u;
    [[unroll]] for (uint i = 0u; i < 2u; i++) {
        uint copy[2] = pair;
        pair[at] = sum;
        sum += copy[from];
    }
    total = sum;
}
