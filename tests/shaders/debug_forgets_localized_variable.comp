// The Private variable is no longer written, so a debugger must not be shown it.
// compile: -gV
// removes: OpVariable %\w+ Private
// has: DebugInfoNone
#version 450
layout(binding = 0) buffer Words { uint w[]; };
uint total;
void main() {
    total = w[0];
    w[1] = total;
}
