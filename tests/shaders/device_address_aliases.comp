// input: 0
// expect: 6 6
#version 450
#extension GL_EXT_buffer_reference : require
layout(binding = 0) buffer Words { uint w[]; };
layout(buffer_reference) buffer Pointer { uint first; };
layout(push_constant) uniform Push { Pointer pointer; };
void main() {
    w[0] = 5;
    pointer.first += 1;
    w[1] = w[0];
}
