// For HLSL the second case is printed twice, with its loop's swap.
// removes: OpVariable \S+ Function
// input: 1 3 5 7
// expect: 1 4 7 5
// through: hlsl cross
#version 450
layout(binding = 0) buffer Words { uint selector, count, first, second; };
void main() {
    switch (selector) {
    case 1u:
        count++;
    case 0u:
        uint a = first, b = second;
        for (uint i = 1u; i < count; i++) {
            uint t = a;
            a = b;
            b = t;
        }
        first = a;
        second = b;
    }
}
