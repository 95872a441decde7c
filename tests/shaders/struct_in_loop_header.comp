// SPIRV-Cross declares what a header makes before the loop, and for HLSL would then assign it a list in braces.
// removes: OpVariable \S+ Function
// input: 2 1
// expect: 5
// through: cross hlsl
#version 450
struct Pair { uint a, b; };
layout(binding = 0) buffer Words { uint n, k; };
shared Pair kept[4];
void main() {
    for (uint i = 0u;; i++) {
        Pair next = Pair(i * 3u, i + k);
        if (i >= n)
            break;
        kept[i & 3u] = next;
    }
    barrier();
    n = kept[k & 3u].a + kept[k & 3u].b;
}
