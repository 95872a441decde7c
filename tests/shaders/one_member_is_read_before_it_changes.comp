// removes: = OpLoad %Scene
// input: 0 1 2 3 4 5 6 7
// expect: 5 1 2 3 4 99
// through: cross
#version 450
struct Light { uint kind, values[15]; };
struct Scene { uint count; Light lights[12]; };
layout(binding = 0) buffer Data { uint result; Scene scene; };
void main() {
    Scene copy = scene;
    scene.lights[0].values[2] = 99;
    result = copy.lights[0].values[2];
}
