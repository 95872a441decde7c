// [*] has: OpDecorate %(\w+) NonUniform[\s\S]*OpImageSampleImplicitLod %v4float %\1\b
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D images[];
layout(location = 0) flat in int index;
layout(location = 0) out vec4 colour;
vec4 fetch(int i) { return texture(images[nonuniformEXT(i)], gl_FragCoord.xy); }
void main() { colour = fetch(index); }
