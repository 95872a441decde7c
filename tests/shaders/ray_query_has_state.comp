// [*] count: 2 OpRayQueryProceedKHR
// [*] count: 2 OpRayQueryGetIntersectionTypeKHR
#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) buffer Words { uint w[]; };
layout(binding = 1) uniform accelerationStructureEXT scene;
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0.0, vec3(1), 9.0);
    rayQueryProceedEXT(query);
    w[0] = rayQueryGetIntersectionTypeEXT(query, true);
    rayQueryProceedEXT(query);
    w[1] = rayQueryGetIntersectionTypeEXT(query, true);
}
