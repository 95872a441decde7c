// In Vulkan's memory model the load and the store name a scope, which a back end's load does not take.
// has: OpLoad .* MakePointerVisible
// input: 1 2
// expect: 2 1
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 2) in;
layout(binding = 0) buffer Words { uint words[2]; };
shared uint passed[2];
void main() {
    passed[gl_LocalInvocationIndex] = words[gl_LocalInvocationIndex];
    barrier();
    words[gl_LocalInvocationIndex] = passed[gl_LocalInvocationIndex ^ 1u];
}
