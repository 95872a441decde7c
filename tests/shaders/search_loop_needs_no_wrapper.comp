// A return from a loop is a break where nothing follows the loop, and needs only an if where something does.
// lacks: OpSwitch
// count: 1 OpPhi %bool
// input: 7 3 9 7 4 0 0 0
// expect: 7 3 9 7 4 3 99 23
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint find(uint wanted, uint end) {
    for (uint i = 1; i < end; i++)
        if (w[i] == wanted)
            return i;
    return 99;
}
uint find_or_sum(uint wanted) {
    uint sum = 0;
    for (uint i = 1; i <= w[4]; i++) {
        if (w[i] == wanted)
            return i;
        sum += w[i];
    }
    w[6] = 99;
    return sum;
}
void main() {
    w[5] = find(w[0], w[4]);
    w[7] = find_or_sum(1000);
}
