// OpKill is not allowed in a continuing block, so this call cannot simply be inlined.
// [*] has: OpKill
#version 450
layout(location = 0) in float x;
layout(location = 0) out float colour;
float advance(float t) {
    if (t > 9.0)
        discard;
    return t + x;
}
void main() {
    colour = 0.0;
    for (float t = 0.0; t < 5.0; t = advance(t))
        colour += t;
}
