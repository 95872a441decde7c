// Each step fits 16 bits, and neither the product of the constants nor the joined shift does.
// lacks: OpConstant %int (90000|20)$
// has: OpConstant %int 12$
#version 450
layout(location = 0) flat in mediump int a;
layout(location = 0) out mediump ivec3 result;
void main() {
    result = ivec3(a * 300 * 300, a << 10 << 10, a * 3 * 4);
}
