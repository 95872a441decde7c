// Taken apart and put together again, the vector and the matrix are what they were.
// removes: Op(CompositeConstruct|CompositeExtract|VectorShuffle)
#version 450
layout(binding = 0) uniform U { mat2 turn; };
layout(location = 0) in vec2 position;
layout(location = 0) out vec2 turned;
void main() {
    mat2 m = turn;
    vec2 p = position, swapped = p.yx;
    turned = mat2(vec2(m[0].x, m[0].y), vec2(m[1].x, m[1].y)) * vec2(swapped.y, swapped.x);
}
