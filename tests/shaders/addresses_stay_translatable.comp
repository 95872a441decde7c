// SPIRV-Cross can neither carry an address round a loop as a phi, nor copy an array of them for Metal.
// lacks: OpPhi %_ptr|OpCompositeConstruct
// through: cross
#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint value; };
layout(push_constant) uniform Push { Node first; uint which; };
void main() {
    Node at = first, ends[2];
    while (at.value != 0u)
        at = at.next;
    ends[0] = first;
    ends[1] = at;
    ends[which].value = 1u;
}
