// The three phis read each other's old values, and the exit sees the values from the middle of a trip.
// lacks: OpVariable %\w+ Function
// input: 4
// expect: 4 3 1 2
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    uint a = 1, b = 2, c = 3;
    for (uint i = 0;; i++) {
        uint t = a;
        a = b;
        b = c;
        c = t;
        if (i == w[0])
            break;
    }
    w[1] = a;
    w[2] = b;
    w[3] = c;
}
