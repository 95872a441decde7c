// Tenths are rounded, so the number of the second loop's passes is up to the device.
// count: 1 OpLoopMerge
// input: 5
// expect: 5 77 3
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    float centre = float(w[0]), sum = 0.0;
    [[unroll]] for (float x = -1.0; x <= 1.0; x += 1.0)
        sum += (centre + x) * (centre + x);
    w[1] = uint(sum);
    [[unroll]] for (float x = 0.0; x < 0.25; x += 0.1)
        w[2]++;
}
