// lacks: OpSelectionMerge
// input: 2 5 6
// expect: 2 6 7
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint count = w[0];
    for (uint i = 0; i < count; i++)
        if (i < count)
            w[i + 1]++;
}
