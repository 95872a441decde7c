// removes: OpTypeFloat
// removes: OpTypeMatrix
// removes: OpLoopMerge
// input: 3
// expect: 4
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    mat2 unused = mat2(w[0]);
    for (uint i = 0; i < 100; i++)
        unused *= unused;
    w[0]++;
}
