// Each load that is left says how it is aligned.
// removes: = OpLoad %Scene
// lacks: OpVariable %\w+ Function
// has: OpLoad %uint %\w+ Aligned 4
// input: 0 0 1 10 11 12 13 14 15 16 17 18
// expect: 12 16
#version 450
#extension GL_EXT_buffer_reference : require
struct Light { uint kind, values[3]; };
struct Scene { uint pick, count; Light lights[2]; };
layout(buffer_reference, buffer_reference_align = 8) buffer Data { uint first, second; Scene scene; };
layout(push_constant) uniform Push { Data data; };
void main() {
    Scene copy = data.scene;
    uint first = copy.lights[0].values[0], second = copy.lights[copy.pick].values[0];
    data.first = first;
    data.second = second;
}
