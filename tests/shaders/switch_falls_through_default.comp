// input: 0 1 2 3 9
// expect: 1111 1110 1000 5 1100
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    for (uint i = 0; i < 5; i++) {
        uint r = 0;
        switch (w[i]) {
        case 0: r += 1;
        case 1: r += 10;
        default: r += 100;
        case 2: r += 1000; break;
        case 3: w[i] = 5; continue;
        }
        w[i] = r;
    }
}
