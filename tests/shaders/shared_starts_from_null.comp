// [*] has: (%\w+) = OpConstantNull %uint[\s\S]*Workgroup \1\b
#version 450
#extension GL_EXT_null_initializer : require
layout(binding = 0) buffer Words { uint w[]; };
shared uint count = {};
void main() {
    w[0] = atomicAdd(count, 1u);
}
