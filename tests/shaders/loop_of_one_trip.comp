// removes: OpLoopMerge
// input: 3
// expect: 3 6
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    do {
        w[1] = w[0] * 2;
    } while (false);
}
