// The first loop keeps `taps` in memory, so copies of the second would each have to load from it.
// count: 2 OpLoopMerge
// input: 9 1 2 3 4 5 6 7 8 9
// expect: 45
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint taps[9], sum = 0;
    for (uint i = 0; i < w[0]; i++)
        taps[i] = w[i + 1];
    for (uint i = 0; i < 9; i++)
        sum += taps[i];
    w[0] = sum;
}
