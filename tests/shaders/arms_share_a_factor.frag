// Once the ifs are selects, each product has one use, and the choice is between the constants.
// count: 1 OpFMul
// removes: OpSelectionMerge
#version 450
layout(location = 0) in float colour;
layout(location = 1) in float intensity;
layout(location = 0) out float shaded;
void main() {
    float result;
    if (intensity > 0.5)
        result = colour * 0.6;
    else if (intensity > 0.25)
        result = colour * 0.4;
    else
        result = colour * 0.2;
    shaded = result;
}
