// Of the three unused reads, only the volatile one is an effect.
// removes: OpImageRead
// count: 2 = OpLoad %uint
#version 450
layout(binding = 0) coherent buffer Seen { uint seen[]; };
layout(binding = 1) volatile buffer Watched { uint watched[]; };
layout(binding = 2, r32ui) coherent uniform uimage2D image;
void main() {
    uint first = seen[0], second = watched[0];
    uvec4 third = imageLoad(image, ivec2(0));
    seen[3] = seen[2] + 1;
}
