// [*] count: 2 OpImageRead
// [*] count: 2 OpImageWrite
#version 450
layout(binding = 0, r32f) uniform image2D image;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    imageStore(image, at, imageLoad(image, at) + 1.0);
    imageStore(image, at + 1, imageLoad(image, at));
}
