// [*] count: 2 OpAtomicIAdd
// count: >=4 OpLoad
// count: 5 OpStore
// input: 1
// expect: 3 3 2
#version 450
layout(binding = 0) buffer Words { uint w[]; };
layout(binding = 1) volatile buffer Watched { uint unused[8]; uint flag; };
void main() {
    uint before = w[0];
    atomicAdd(w[0], 1);
    atomicAdd(w[0], 1);
    w[1] = w[0];
    w[2] = w[0] == before ? 0 : 2;
    flag = 1;
    flag = 2;
    w[3] = flag + flag;
}
