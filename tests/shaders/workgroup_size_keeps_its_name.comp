// has: OpCompositeExtract %uint %gl_WorkGroupSize 0
// [--spec 0=4] lacks: OpCompositeExtract
// through: cross
#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uvec3 size = gl_WorkGroupSize;
    w[0] = size.x;
}
