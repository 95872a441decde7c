// The first default falls into an empty case. The second switch is left by one case alone, in two ways.
// removes: OpVariable \S+ Function
// target: vulkan1.1
// input: 0 1 5 0
// expect: 0 1 5 1 1 9
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint first, second, test, touched, fallen, chosen; };
void main() {
    uint count = 0u, value = 3u;
    switch (first) {
    default: count++;
    case 2u: break;
    }
    fallen = count;
    switch (second) {
    default: return;
    case 1u:
        if (test == 0u)
            break;
        touched++;
        if (test == 1u) {
            value = 4u;
            break;
        }
        value = atomicAdd(chosen, 1u) + 9u;
        break;
    }
    chosen = value;
}
