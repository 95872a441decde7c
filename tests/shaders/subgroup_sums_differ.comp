// The same operation on the same value, but over fewer invocations.
// [*] count: 2 OpGroupNonUniformIAdd
// input: 5
// expect: 5 20 10
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint x = w[0], everyone = subgroupAdd(x);
    if (gl_LocalInvocationIndex < 2) {
        uint some = subgroupAdd(x);
        w[1 + gl_LocalInvocationIndex] = gl_LocalInvocationIndex == 0 ? everyone : some;
    }
}
