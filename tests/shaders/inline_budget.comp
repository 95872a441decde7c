// Inlined whole, this call tree would hold 4^10 multiplications.
// [*] count: <=100000 OpIMul
// [*] has: OpIMul
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint f0(uint x) { return x * w[x & 7]; }
#define LEVEL(name, inner) uint name(uint x) { return inner(inner(inner(inner(x)))); }
LEVEL(f1, f0) LEVEL(f2, f1) LEVEL(f3, f2) LEVEL(f4, f3) LEVEL(f5, f4)
LEVEL(f6, f5) LEVEL(f7, f6) LEVEL(f8, f7) LEVEL(f9, f8) LEVEL(f10, f9)
void main() { w[0] = f10(w[1]); }
