#version 450
// SPIRV-Cross would declare its mediump copy of the sum inside the loop, and use it after.
// through: cross es300
// count: 1 OpCopyObject
layout(location = 0) in vec4 place;
layout(location = 0) out vec4 colour;
void main() {
    float sum = place.x;
    for (int i = 0; i < 9 && sum < place.y; i++)
        sum += place.z;
    mediump float low = sum;
    colour = vec4(low * low, low + 3.0, sum * place.w, 1.0);
}
