// [--freeze-spec-const] removes: SpecId
// [--freeze-spec-const] has: OpConstant %u?int 42
// [--freeze-spec-const --spec 0=-2] has: OpConstant %u?int (-14|4294967282)
// [--set-spec-const-default-value "0:5 1:9"] has: %A = OpSpecConstant %int 5\n.*%B = OpSpecConstant %int 9
// [--set-spec-const-default-value 0:5 --freeze-spec-const] has: OpConstant %u?int 35
#version 450
layout(binding = 0) buffer Words { uint w[]; };
layout(constant_id = 0) const int A = 6;
layout(constant_id = 1) const int B = 7;
void main() { w[0] = A * B; }
