// Stores that fill a vector become one, but not past a read of it, or when a component is left out.
// count: 5 OpStore
// input: 0 0 0 0 0 9 8 7
// expect: 7 3 4 5 1 2 8 7
#version 450
layout(binding = 0) buffer Data { uvec2 filled; uvec2 read_between; uvec4 partial; };
layout(binding = 1) buffer Words { uint w[]; };
void main() {
    filled.y = 3;
    filled.x = 7;
    read_between.x = 4;
    read_between.y = w[2] + 1;
    partial.x = 1;
    partial.y = 2;
}
