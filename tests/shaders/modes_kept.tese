// [*] has: Triangles
// [*] has: SpacingFractionalOdd
// [*] has: VertexOrderCw
// removes: OpFunctionCall
#version 450
layout(triangles, fractional_odd_spacing, cw) in;
vec4 corner(int i) { return gl_in[i].gl_Position * gl_TessCoord[i]; }
void main() { gl_Position = corner(0) + corner(1) + corner(2); }
