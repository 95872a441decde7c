// A transpose that is spelt out folds into the product.
// has: OpVectorTimesMatrix
// lacks: OpMatrixTimesVector|OpTranspose|OpCompositeExtract
// [--strict-float] has: OpTranspose
// input: 1.0 2.0 3.0 0 4.0 5.0 6.0 0 7.0 8.0 9.0 0 1.0 10.0 100.0
// expect: _ _ _ _ _ _ _ _ _ _ _ _ 321.0 654.0 987.0
#version 450
layout(binding = 0) buffer Data { vec4 rows[3]; vec3 v; };
void main() {
    vec4 a = rows[0], b = rows[1], c = rows[2];
    v = mat3(a.x, b.x, c.x, a.y, b.y, c.y, a.z, b.z, c.z) * v;
}
