// count: 1 OpImageGather .* ConstOffset
// count: 1 OpImageGather .* Offset
// through: hlsl
#version 450
layout(set = 1, binding = 5) uniform sampler2D depth;
layout(location = 0) in vec4 place;
layout(location = 0) out vec4 colour;
vec4 quad(ivec2 offset) { return textureGatherOffset(depth, place.xy, offset); }
void main() { colour = quad(ivec2(-1, 2)) + quad(ivec2(place.zw)); }
