// Printed where the phi is assigned, each operation would leave out the invocations that go the other way.
// removes: OpVariable \S+ Function
// target: vulkan1.1
// input: 1 2 3 4
// expect: 7 7 10 10 4 4 5 5
// through: cross
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Words { uint sums[4], greatest[4]; };
void main() {
    uint own = sums[gl_LocalInvocationIndex], chosen = 7u;
    uint sum = subgroupAdd(own);
    [[dont_flatten]] if (own > 2u)
        chosen = sum;
    sums[gl_LocalInvocationIndex] = chosen;
    uint most = subgroupMax(own);
    switch (own) {
    case 3u:
    case 4u: most = 5u;
    }
    greatest[gl_LocalInvocationIndex] = most;
}
