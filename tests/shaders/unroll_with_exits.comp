// input: 1 0 5 9 2
// expect: 1 0 5 9 2 6 3
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint sum = 0, i = 0;
    [[unroll]] for (; i < 5; i++) {
        if (w[i] == 0)
            continue;
        if (w[i] == 9)
            break;
        sum += w[i];
    }
    w[5] = sum;
    w[6] = i;
}
