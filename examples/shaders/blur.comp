// One pass of a separable Gaussian blur, with its radius and direction as specialisation constants.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const int RADIUS = 4;
layout(constant_id = 1) const bool VERTICAL = false;
layout(binding = 0, rgba16f) readonly uniform image2D source;
layout(binding = 1, rgba16f) writeonly uniform image2D target;

float weight(int offset) {
    float sigma = float(RADIUS) / 2.0;
    return exp(-float(offset * offset) / (2.0 * sigma * sigma));
}

vec4 fetch(ivec2 centre, int offset) {
    ivec2 along = VERTICAL ? ivec2(0, offset) : ivec2(offset, 0);
    return imageLoad(source, clamp(centre + along, ivec2(0), imageSize(source) - 1));
}

void main() {
    ivec2 centre = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(centre, imageSize(target))))
        return;
    vec4 sum = vec4(0.0);
    float total = 0.0;
    [[unroll]] for (int offset = -RADIUS; offset <= RADIUS; offset++) {
        sum += fetch(centre, offset) * weight(offset);
        total += weight(offset);
    }
    imageStore(target, centre, sum / total);
}
