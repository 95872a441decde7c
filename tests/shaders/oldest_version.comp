// SPIR-V 1.0 has buffers in the Uniform class, no select of a vector by a scalar, and short interfaces.
// target: vulkan1.0
// [*] has: BufferBlock
// input: 1 2
// expect: 2 1 2
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uvec2 v = uvec2(w[0], w[1]);
    if (v.x < v.y)
        v = v.yx;
    w[0] = v.x;
    w[1] = v.y;
    w[2] = w[0];
}
