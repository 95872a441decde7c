// Frozen, the sizes are constants; then the loops unroll and the array splits.
// [--spec 0=3 --spec 1=2] removes: OpSpecConstant|OpLoopMerge
// [--spec 0=3 --spec 1=2] lacks: OpVariable %\w+ Function
// [--spec 0=3 --spec 1=2] has: LocalSize 2 1 1|OpConstantComposite %v3uint %uint_2 %uint_1 %uint_1
// [-O0 --spec 0=3 --spec 1=2] has: OpTypeArray %uint %(uint_4|\w+)$
// spec: 0=3 1=2
// input: 1 2 3 4 5
// expect: 1 2 3 4 5 12 14
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Words { uint w[]; };
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const uint N = 1;
void main() {
    uint held[N + 1], me = gl_LocalInvocationIndex, sum = me == 0 ? gl_WorkGroupSize.x : 0;
    [[unroll]] for (uint i = 0; i <= N; i++)
        held[i] = w[i + me];
    [[unroll]] for (uint i = 0; i <= N; i++)
        sum += held[N - i];
    w[5 + me] = sum;
}
