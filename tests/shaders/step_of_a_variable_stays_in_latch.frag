// At -O0 the counter is a variable, and no `continue` holds the continue block apart.
// [*] has: OpLoopMerge %\w+ (%\w+) [\s\S]* \1 = OpLabel\n(.* = OpLoad .*\n)?.* = OpIAdd
// through: es100
#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(0.0);
    for (int i = 0; i < 64; i++)
        colour += texture(image, uv + float(i) / 64.0);
}
