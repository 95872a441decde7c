// An atomic reads its variable too.
// compile: -gV
// removes: %squares\w* = OpVariable %\w+ Workgroup
// removes: OpIMul
// has: %total\w* = OpVariable %\w+ Workgroup
// input: 1 2 3 4
// expect: 6 2 3 4
#version 450
layout(binding = 0) buffer Words { uint w[]; };
shared uint squares[4], total;
void main() {
    squares[w[0]] = w[1] * w[2];
    total = 6;
    barrier();
    w[0] = atomicAdd(total, 1);
}
