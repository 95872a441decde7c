// SPIRV-Cross declares the struct before the loop, and for HLSL would then assign it a list in braces.
// removes: OpVariable \S+ Function
// input: 2 1
// expect: 9
// through: cross hlsl
#version 450
struct Pair { uint a, b; };
layout(binding = 0) buffer Words { uint n, k; };
shared Pair kept[4];
void main() {
    Pair last;
    for (uint i = 0u;; i++) {
        last = Pair(i * 3u, i + k);
        kept[i & 3u] = last;
        if (i >= n)
            break;
    }
    kept[k & 3u] = last;
    barrier();
    n = kept[k & 3u].a + kept[n & 3u].b;
}
