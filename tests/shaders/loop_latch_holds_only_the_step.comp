// The body uses i + 1 too, and ends in a merge block.
// has: OpLoopMerge %\w+ (%\w+) [\s\S]* \1 = OpLabel\n.* = OpIAdd %uint %\w+ %u?int_1\n *OpBranch
// input: 3 10 20 30
// expect: 3 10 20 30 60 1
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint sum = 0u;
    for (uint i = 0u; i < w[0]; i += 1u) {
        sum += w[i + 1u];
        if (sum == 30u) w[5] = i;
    }
    w[4] = sum;
}
