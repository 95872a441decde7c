// A neighbour reads the first store, and has overwritten the second by the time it is loaded.
// [*] count: 3 OpControlBarrier
// input: 0
// expect: 41 12 23 30
#version 450
layout(binding = 0) buffer Words { uint w[]; };
layout(local_size_x = 4) in;
shared uint slots[4];
void main() {
    uint me = gl_LocalInvocationIndex, next = (me + 1) % 4;
    slots[me] = me;
    barrier();
    uint seen = slots[next];
    barrier();
    slots[next] = 10 * (me + 1);
    barrier();
    w[me] = slots[me] + seen;
}
