// An image, a sampler and their pair are each loaded in the block that uses them, however often that is.
// [*] lacks: (%\w+) = OpLoad %\d+ %(picture|filtering)\n[\s\S]*OpLabel[\s\S]*OpSampledImage .*\1\b
// count: 3 OpLoad %\w+ %picture
#version 450
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler filtering;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
vec4 tap(vec2 at) { return textureLod(sampler2D(picture, filtering), at, 0.0); }
void main() {
    colour = tap(uv) + tap(uv.yx);
    while (colour.a < 0.5)
        colour += tap(colour.xy);
    colour *= tap(colour.zw);
}
