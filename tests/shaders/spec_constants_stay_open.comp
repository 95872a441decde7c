// The defaults are not the values that the driver is given.
// [*] count: 3 SpecId
// [--spec 0=3] count: 2 SpecId
// [--spec COUNT=3 --spec 1=2.5 --spec DOUBLE=true] removes: OpSpecConstant|SpecId|OpBranchConditional|OpFMul
// spec: 0=3 1=2.5 2=1
// input: 0
// expect: 4 10.0
#version 450
layout(binding = 0) buffer Words { uint w[]; };
layout(constant_id = 0) const uint COUNT = 1;
layout(constant_id = 1) const float SCALE = 1.0;
layout(constant_id = 2) const bool DOUBLE = false;
const uint MORE = COUNT + 1;
void main() {
    w[0] = MORE;
    if (DOUBLE)
        w[1] = floatBitsToUint(SCALE * float(MORE));
}
