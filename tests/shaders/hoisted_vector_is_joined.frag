// The loop makes a vector of the two steps. Once that stands before the loop, the divisions are one too.
// count: 1 OpFDiv
#version 450
layout(binding = 0) uniform sampler2D depths;
layout(location = 0) in vec2 place;
layout(location = 0) out float shade;
void main() {
    ivec2 size = textureSize(depths, 0);
    float across = 1.5 / float(size.x), down = 1.5 / float(size.y), sum = 0.0;
    for (int x = -4; x <= 4; x++)
        for (int y = -4; y <= 4; y++)
            sum += texture(depths, place + vec2(across * float(x), down * float(y))).x;
    shade = sum;
}
