// The copy for an inout parameter goes. The second call also reads the original, so its copy must stay.
// count: 2 OpVariable %\w+ Function
// input: 1 2
// expect: 1 2 25 67
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void bump(inout uint a[4], uint at) { a[at] += 5; }
uint table[4];
void bump_and_peek(inout uint a[4], uint at) {
    a[at] += 7;
    a[at] += table[at];
}
void main() {
    table = uint[](10, 20, 30, w[4]);
    bump(table, w[0]);
    w[2] = table[w[0]];
    bump_and_peek(table, w[1]);
    w[3] = table[w[1]];
}
