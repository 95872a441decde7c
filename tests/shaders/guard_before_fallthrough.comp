// If the test branched straight to the second case, wgpu would run that case only after the first.
// removes: OpVariable \S+ Function
// target: vulkan1.1
// input: 2 0
// expect: 2 0 1
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint selector, test, fallen; };
void main() {
    uint count = 0u;
    switch (selector) {
    case 1u:
        if (test == 0u)
            count++;
        else
            break;
    case 2u: count++;
    }
    fallen = count;
}
