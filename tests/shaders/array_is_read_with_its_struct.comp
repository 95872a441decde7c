// The store comes between the copy and its use, so the element cannot be read in place.
// has: OpLoad %Row
// input: 1 5 6 7 8 9
// expect: 6 0 0 7 8 9
// through: cross hlsl
#version 450
struct Row { uint cells[4]; uint total; };
layout(binding = 0) buffer Words { uint chosen; Row row; };
void main() {
    Row before = row;
    row.cells[0] = row.cells[1] = 0u;
    chosen = before.cells[chosen & 3u];
}
