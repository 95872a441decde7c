// Each of these vectors would be live throughout the loop, besides the one that it is made from.
// lacks: OpFMul[\s\S]*OpLoopMerge
#version 450
layout(binding = 0) buffer Data { vec4 scale; uint n; vec4 v[]; };
void main() {
    vec4 s = scale;
    for (uint i = 0; i < n; i++)
        v[i] = min(v[i] + s * s, s * 3.0) - s;
}
