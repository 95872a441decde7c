// At 16 bits the first bound is 0, so the second is still needed.
// count: 2 FMax
#version 450
layout(location = 0) in mediump float x;
layout(location = 0) out highp float result;
void main() {
    highp float positive = max(x, 1e-9);
    result = 1.0 / max(positive * 2.0, 1e-10);
}
