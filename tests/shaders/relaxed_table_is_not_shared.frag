// count: 1 OpVariable %\w+ Function
// lacks: OpDecorate (%\w+) RelaxedPrecision[\s\S]* \1 = OpVariable %\w+ Function
#version 450
layout(location = 0) flat in ivec2 at;
layout(location = 0) out highp vec2 result;
void main() {
    mediump float rough[2] = float[](1.0001, 2.0002);
    highp float exact[2] = float[](1.0001, 2.0002);
    result = vec2(rough[at.x], exact[at.y]);
}
