// has: OpAccessChain %_ptr_Function_float
#version 450
#extension GL_NV_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Words { uint at; float w[]; };
void main() {
    fcoopmatNV<32, gl_ScopeSubgroup, 16, 16> original;
    coopMatLoadNV(original, w, 0, 16, false);
    fcoopmatNV<32, gl_ScopeSubgroup, 16, 16> copy = original;
    w[0] = copy[at];
}
