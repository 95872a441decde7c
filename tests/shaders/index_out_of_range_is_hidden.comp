// Unrolled or frozen, the guarded accesses have constant indices before and past the array.
// removes: OpLoopMerge
// lacks: OpAccessChain .* %int_2 %int_(n1|3)$
// [--spec 0=7] lacks: OpAccessChain .* %int_7$
// input: 1 2 10 20 30
// expect: 1 2 10 20 30 80
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { int first, last; uint w[3], total[]; };
layout(constant_id = 0) const int FAR = 0;
void main() {
    uint sum = 0u;
    [[unroll]] for (int i = 0; i < 3; i++) {
        if (i >= first) sum += w[i - 1];
        if (i < last) sum += w[i + 1];
    }
    if (first > 100) sum += w[FAR];
    total[0] = sum;
}
