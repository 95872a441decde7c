// wgpu would take a branch from the case to the loop's merge block for a break from the switch.
// removes: OpFunctionCall
// lacks: OpLoopMerge (%\w+) [\s\S]*OpSelectionMerge (%\w+) None\n *OpSwitch(?:(?! \2 = OpLabel)[\s\S])*OpBranch \1\b
// input: 0 1 7 2 2
// expect: 3
// target: vulkan1.1
// through: cross wgpu
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint first_two() {
    for (uint i = 1u; i < w[0] + 8u; i++) {
        switch (w[i]) {
        case 1u: w[i + 16u] = i; break;
        case 2u: return i;
        }
    }
    return 0u;
}
void main() {
    w[0] = first_two();
}
