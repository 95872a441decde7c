// target: vulkan1.3
// [*] count: 2 OpIsHelperInvocation
// [*] has: OpDemoteToHelperInvocation
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in float x;
layout(location = 0) out vec2 colour;
void main() {
    bool before = helperInvocationEXT();
    if (x < 0.0)
        demote;
    colour = dFdx(vec2(before, helperInvocationEXT()));
}
