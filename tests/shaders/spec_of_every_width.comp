// [-O0 --spec 0=-3 --spec 1=0x123456789a --spec 2=0.1 --spec 3=1.5] removes: OpSpecConstant\b
// [--spec 0=-3] has: OpConstant %short -3
// [--spec 1=0x123456789a] has: OpConstant %ulong 78187493530
// [--spec 2=0.1] has: OpConstant %double 0\.1000000000000000
// [--spec 3=1.5] has: OpConstant %half 0x1\.8p\+0
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int16_t A = 1s;
layout(constant_id = 1) const uint64_t B = 1ul;
layout(constant_id = 2) const double C = 1.0lf;
layout(constant_id = 3) const float16_t D = 1.0hf;
layout(binding = 0) buffer Values { int16_t a; uint64_t b; double c; float16_t d; };
void main() { a = A, b = B, c = C, d = D; }
