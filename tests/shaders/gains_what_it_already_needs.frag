// count: 2 OpBitFieldUExtract
#version 450
layout(location = 0) flat in uvec2 words;
layout(location = 0) out uvec2 result;
void main() {
    result = uvec2((words.x >> 5u) & 63u, bitfieldExtract(words.y, 1, 3));
}
