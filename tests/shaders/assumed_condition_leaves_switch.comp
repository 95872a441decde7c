// `on` is a condition, and is also carried past a switch whose continue becomes a break.
// input: 0 4 0
// expect: 0 4 3
#version 450
layout(binding = 0) buffer Words { uint w[]; };
void main() {
    bool on = true;
    for (uint i = 0u; i < 3u; i++) {
        switch (on ? w[0] : w[1]) {
        case 0u:
            if (w[1] == 5u)
                on = false;
            continue;
        }
    }
    w[2] = on ? 3u : 7u;
}
