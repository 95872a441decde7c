// The test decides nothing. While it stays, the case is not empty, and wgpu does not fall into it.
// removes: OpBranchConditional
// target: vulkan1.1
// input: 0 0
// expect: 0 0 1
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint selector, test, fallen; };
void main() {
    uint count = 0u;
    switch (selector) {
    default: count++;
    case 2u:
        if (test != 1u)
            break;
        break;
    }
    fallen = count;
}
