// For GLSL ES 1.00, SPIRV-Cross cannot print a case that is the merge block.
// lacks: OpSelectionMerge (%\w+) None\n *OpSwitch .* \d+ \1\b
// through: es100
#version 450
layout(binding = 0) uniform Choice { int which; };
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 colour;
void main() {
    vec4 chosen;
    switch (which) {
    case 1: chosen = shade; break;
    case 2: chosen = shade.yxzw; break;
    default: chosen = shade.wwww;
    }
    colour = chosen;
}
