// OpSampledImage must be in the block that uses it, so the two are not one value.
// count: 2 OpSampledImage
#version 450
layout(binding = 0) uniform texture2D image;
layout(binding = 1) uniform sampler filtering;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
vec4 fetch(vec2 at) { return textureLod(sampler2D(image, filtering), at, 0); }
void main() {
    colour = fetch(uv);
    if (uv.x > 0.5)
        colour += fetch(uv.yx);
}
