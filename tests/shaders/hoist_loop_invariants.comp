// The product leaves the loop. The quotient stays, as the loop may not run; and so does what is loaded anew.
// has: OpIMul[\s\S]*OpLoopMerge[\s\S]*OpUDiv[\s\S]*OpShiftLeftLogical
// input: 6 3 2 4 1 2
// expect: 6 3 2 4 33 34
// through: cross wgpu
#version 450
layout(binding = 0) buffer Data { uint x, y, n, z, w[]; };
void main() {
    uint a = x, b = y, count = n, c = z;
    for (uint i = 0; i < count; i++)
        w[i] += a * b + c / count + (x << 1);
}
