// [*] has: OpDecorate %idle_image Binding 3
// [*] has: OpEntryPoint.*%idle_input
// [*] has: OpMemberName %Push 1 "idle_member"
// [*] has: OpDecorate %IDLE SpecId 4
// [*] has: OpCapability Float64
// [--trim-interface] removes: idle_image|idle_input
// [--trim-interface] removes: OpCapability Float64
// [--trim-interface] has: OpDecorate %idle_output Location 1
// [--trim-interface] has: OpMemberDecorate %Push 1 Offset 4
#version 450
layout(constant_id = 4) const int IDLE = 1;
layout(binding = 3) uniform sampler2D idle_image;
layout(push_constant) uniform Push { float used, idle_member; };
layout(location = 0) in vec2 idle_input;
layout(location = 0) out float colour;
layout(location = 1) out float idle_output;
void main() {
    double unused = double(idle_input.x);
    colour = used;
}
