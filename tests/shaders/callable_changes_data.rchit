// [*] has: OpStore %data[\s\S]*OpExecuteCallableKHR[\s\S]*OpLoad %float %data
#version 460
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT float payload;
layout(location = 0) callableDataEXT float data;
void main() {
    data = gl_HitTEXT;
    executeCallableEXT(0, 0);
    payload = data;
}
