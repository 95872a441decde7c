// Here the source changes after the copy.
// input: 1 2 3 4 1
// expect: 1 9 3 4 2
#version 450
layout(binding = 0) buffer Words { uint table[4]; uint index; };
void main() {
    uint copy[4] = table;
    table[1] = 9;
    index = copy[index];
}
