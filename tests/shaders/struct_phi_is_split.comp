// The member that nothing reads is then not computed.
// lacks: OpPhi %Hit
// removes: OpIMul
// input: 1 5 7
// expect: 1 5 7 12
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint w[]; };
struct Hit { uint where, cost; };
Hit trace(uint a, uint b) {
    if (w[0] == 0)
        return Hit(0, 1);
    w[4] = a;
    return Hit(a + b, a * b);
}
void main() { w[3] = trace(w[1], w[2]).where; }
