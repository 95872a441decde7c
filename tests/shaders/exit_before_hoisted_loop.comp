// The early exit is visited after the loop, which then moves below it. It must not be taken for a break.
// input: 7 0 3 5 0 0
// expect: 7 0 3 5 3 1
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void count(uint test, uint into) {
    if (w[test] == 5u) {
        for (uint i = 0u; i < w[2]; i++)
            w[into]++;
    } else {
        return;
    }
}
void main() {
    do {
        if (w[0] == 5u) {
            for (uint i = 0u; i < w[2]; i++)
                w[1]++;
        } else {
            break;
        }
    } while (false);
    count(3u, 4u);
    w[5] = 1u;
}
