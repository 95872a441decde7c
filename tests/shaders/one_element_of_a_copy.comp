// The array is passed by value, but only the element that is wanted is read. The second copy has to stay, as its
// original changes first.
// count: 1 OpVariable %_ptr_Function__arr
// input: 2 0 0 10 20 30 40 50 60 70 80
// expect: 2 30 70 10 20 30 40 50 60 0 80
// through: cross
#version 450
layout(binding = 0) buffer Data { uint index, first, second, table[4], other[4]; };
uint look_up(uint entries[4], uint i) { return entries[i]; }
void main() {
    first = look_up(table, index);
    uint saved[4] = other;
    other[index] = 0;
    second = saved[index];
}
