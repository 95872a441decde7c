// Printed inside `?:` or after `&&`, each operation would leave out the first two invocations.
// removes: OpSelectionMerge
// target: vulkan1.1
// input: 1 2 3 4
// expect: 7 7 11 11 0 0 1 1
// through: cross
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Words { uint sums[4], votes[4]; };
void main() {
    uint own = sums[gl_LocalInvocationIndex], chosen = 7u;
    uint sum = subgroupAdd(own) + 1u;
    if (own > 2u)
        chosen = sum;
    sums[gl_LocalInvocationIndex] = chosen;
    bool has_one = subgroupAny(own == 1u);
    votes[gl_LocalInvocationIndex] = uint(own >= 3u && has_one);
}
