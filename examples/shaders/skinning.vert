// A vertex moved by up to four joints.
#version 450

layout(binding = 0) uniform Camera { mat4 view_projection; };
layout(binding = 1) readonly buffer Skeleton { mat4 joints[]; };
layout(location = 0) in vec3 rest_position;
layout(location = 1) in vec3 rest_normal;
layout(location = 2) in uvec4 joint_indices;
layout(location = 3) in vec4 joint_weights;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;

struct Vertex {
    vec3 position, normal;
};

Vertex transformed(Vertex vertex, mat4 by) {
    return Vertex((by * vec4(vertex.position, 1.0)).xyz, mat3(by) * vertex.normal);
}

void add_joint(inout Vertex sum, Vertex rest, int slot) {
    Vertex moved = transformed(rest, joints[joint_indices[slot]]);
    sum.position += moved.position * joint_weights[slot];
    sum.normal += moved.normal * joint_weights[slot];
}

void main() {
    Vertex rest = Vertex(rest_position, rest_normal), sum = Vertex(vec3(0.0), vec3(0.0));
    for (int slot = 0; slot < 4; slot++)
        add_joint(sum, rest, slot);
    position = sum.position;
    normal = normalize(sum.normal);
    gl_Position = view_projection * vec4(sum.position, 1.0);
}
