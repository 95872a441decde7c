// Adding 1e8 rounds the 1.5 away, and must go on doing so.
// [*] count: 2 NoContraction
// input: 1.5
// expect: 0.0
#version 450
layout(binding = 0) buffer Floats { float f[]; };
void main() {
    float large = 1e8;
    precise float r = (f[0] + large) - large;
    f[0] = r;
}
