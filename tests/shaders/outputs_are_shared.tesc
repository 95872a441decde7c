// Other invocations write the patch's outputs, so this one is loaded after the barrier.
// [*] has: OpControlBarrier[\s\S]*OpLoad %float %level
#version 450
layout(vertices = 3) out;
layout(location = 0) patch out float level;
void main() {
    level = 1.0;
    barrier();
    if (gl_InvocationID == 2)
        level = 4.0;
    barrier();
    gl_TessLevelOuter[gl_InvocationID] = level;
}
