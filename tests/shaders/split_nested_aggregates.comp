// lacks: OpVariable %\w+ Function
// removes: OpTypeStruct %v2uint
// input: 2 3
// expect: 2 3 15
#version 450
layout(binding = 0) buffer Words { uint w[]; };
struct Inner { uvec2 v; uint pair[2]; };
struct Outer { Inner inner[2]; uint last; };
void main() {
    Outer o;
    o.inner[1] = Inner(uvec2(w[0], w[1]), uint[](4, 5));
    o.inner[0] = o.inner[1];
    o.inner[0].v.y += 5;
    o.last = o.inner[0].v.y + o.inner[1].pair[1];
    Outer copy = o;
    w[2] = copy.last + copy.inner[0].v.x;
}
