// The sample is used only in the branch, but must be taken before it.
// [*] has: OpImageSampleImplicitLod[\s\S]*OpBranchConditional
// [*] has: OpDPdx[\s\S]*OpBranchConditional
#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
    vec4 texel = texture(image, uv) * dFdx(uv.x);
    if (uv.x > 0.5)
        colour = texel;
}
