// The conversion of a splat must not become a splat of a type that may only be stored.
// has: OpUConvert %v4uchar
#version 450
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer Words { uint whole; u8vec4 bytes; };
void main() {
    bytes = u8vec4(uvec4(whole));
}
