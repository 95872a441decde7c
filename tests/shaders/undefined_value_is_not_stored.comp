// count: 1 OpStore
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint unset;
    w[0] = unset;
    w[1] = 1;
}
