// SPIRV-Cross assigns a loop's phis one after another, so the sum must not read the counter among them.
// removes: OpVariable \S+ Function
// target: vulkan1.1
// input: 3 0 100 20 3 4000
// expect: 3 123
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint count, total, w[254]; };
void main() {
    uint sum = 0u;
    for (uint i = 0u; i < count; i++)
        sum += w[i];
    total = sum;
}
