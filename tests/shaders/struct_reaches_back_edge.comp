// SPIRV-Cross declares what the back edge needs before the loop, and for HLSL would then assign it a list in braces.
// removes: OpVariable \S+ Function
// input: 3 2
// expect: 6
// through: cross hlsl
#version 450
struct Pair { uint a, b; };
layout(binding = 0) buffer Words { uint n, k; };
shared Pair kept[4];
void main() {
    kept[0] = Pair(n, k);
    barrier();
    Pair last = kept[k >> 4];
    for (uint i = 0u; i < n; i++) {
        kept[i & 3u] = last;
        last = Pair(i * 3u, i + k);
    }
    barrier();
    n = kept[k & 3u].a + kept[k & 3u].b;
}
