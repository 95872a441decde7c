// glslang stores the table into a new variable before each use.
// count: 1 OpVariable %\w+ Function %\w+
// count: 1 OpStore
// input: 1 3
// expect: 1 3 50
#version 450
layout(binding = 0) buffer Words { uint w[]; };
const uint primes[4] = uint[](11, 19, 23, 31);
void main() { w[2] = primes[w[0]] + primes[w[1]]; }
