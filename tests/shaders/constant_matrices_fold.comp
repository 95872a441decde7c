// removes: OpMatrixTimes|OpVectorTimesMatrix|OpTranspose|OpOuterProduct
// [--strict-float] has: OpMatrixTimesMatrix
// input: 0 0 0 3.0 4.0
// expect: 726 982 60 3.0 4.0 4.0
#version 450
layout(binding = 0) buffer Data { uint x, y, z; float u, v, r; };
void main() {
    mat2 a = mat2(1, 2, 3, 4), b = mat2(5, 6, 7, 8), identity = mat2(1);
    vec2 weights = vec2(1, 10), p = transpose(a * b * 2.0) * weights;
    x = uint(p.x);
    y = uint(p.y);
    vec3 three = vec3(1, 2, 3);
    z = uint((weights * outerProduct(weights, three)).y - 142.0);
    r = (identity * vec2(u, v)).y;
}
