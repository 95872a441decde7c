// Printed inside `?:`, the sample and the derivative would be taken by only some of a quad.
// removes: OpSelectionMerge
// count: 2 OpCopyObject
#version 450
layout(binding = 0) uniform sampler2D depths;
layout(location = 0) in vec3 place;
layout(location = 0) out float shade;
layout(location = 1) out float edge;
void main() {
    float depth = texture(depths, place.xy).x, lit = 1.0;
    if (place.z > 0.0)
        lit = depth;
    shade = lit;
    float width = fwidth(place.x), kept = 0.0;
    if (place.z > 1.0)
        kept = width;
    edge = kept;
}
