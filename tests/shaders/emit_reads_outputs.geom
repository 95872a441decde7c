// Each EmitVertex reads the outputs and leaves them undefined, so no store is dead or redundant.
// count: 2 OpEmitVertex
// count: 2 OpStore %shade
#version 450
layout(points) in;
layout(line_strip, max_vertices = 2) out;
layout(location = 0) out float shade;
void emit(vec4 position) {
    gl_Position = position;
    shade = 1.0;
    EmitVertex();
}
void main() {
    emit(gl_in[0].gl_Position);
    emit(-gl_in[0].gl_Position);
}
