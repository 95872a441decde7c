// The second table is not in the order of its inputs.
// count: 1 OpVariable %\w+ Function
// has: OpVariable %_ptr_Function__arr_v4float
#version 450
layout(vertices = 3) out;
layout(location = 0) in vec3 normal[];
layout(location = 0) out vec3 normal_out[];
struct Corner { vec4 place; vec3 normal; };
#define CORNER(i) Corner(gl_in[i].gl_Position, normal[i])
void main() {
    Corner corners[3] = Corner[](CORNER(0), CORNER(1), CORNER(2));
    vec4 turned[3] = vec4[](gl_in[0].gl_Position, gl_in[2].gl_Position, gl_in[1].gl_Position);
    Corner own = corners[gl_InvocationID];
    gl_out[gl_InvocationID].gl_Position = own.place + turned[gl_InvocationID];
    normal_out[gl_InvocationID] = own.normal;
}
