// Point lights on a metallic-roughness surface, written with small functions and structs.
#version 450

struct Light {
    vec3 position;
    float range;
    vec3 colour;
};

struct Surface {
    vec3 position, normal, albedo;
    float metallic, roughness;
};

layout(constant_id = 0) const bool TONE_MAP = true;
layout(binding = 0) uniform Scene {
    vec3 eye;
    int light_count;
    Light lights[8];
};
layout(binding = 1) uniform sampler2D albedo_map;
layout(binding = 2) uniform sampler2D material_map;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 colour;

const float PI = 3.14159265;

float square(float x) {
    return x * x;
}

float facing(vec3 a, vec3 b) {
    return clamp(dot(a, b), 0.0, 1.0);
}

float distribution(Surface surface, vec3 halfway) {
    float alpha2 = square(square(surface.roughness));
    return alpha2 / (PI * square(square(facing(surface.normal, halfway)) * (alpha2 - 1.0) + 1.0));
}

float visibility(Surface surface, vec3 direction) {
    float k = square(surface.roughness + 1.0) / 8.0;
    return 0.5 / (facing(surface.normal, direction) * (1.0 - k) + k);
}

vec3 fresnel(Surface surface, float cosine) {
    vec3 head_on = mix(vec3(0.04), surface.albedo, surface.metallic);
    return head_on + (1.0 - head_on) * pow(1.0 - cosine, 5.0);
}

vec3 shade(Surface surface, Light light) {
    float far = distance(light.position, surface.position);
    if (far > light.range)
        return vec3(0.0);
    vec3 to_light = normalize(light.position - surface.position);
    vec3 to_eye = normalize(eye - surface.position);
    vec3 halfway = normalize(to_light + to_eye);
    vec3 reflected = fresnel(surface, facing(halfway, to_eye));
    vec3 diffuse = (1.0 - reflected) * (1.0 - surface.metallic) * surface.albedo / PI;
    vec3 specular = reflected * distribution(surface, halfway) * visibility(surface, to_light) *
                    visibility(surface, to_eye);
    return (diffuse + specular) * light.colour * facing(surface.normal, to_light) / square(far);
}

void main() {
    vec2 material = texture(material_map, uv).rg;
    Surface surface = Surface(position, normalize(normal), texture(albedo_map, uv).rgb, material.r, material.g);
    vec3 total = surface.albedo * 0.03;
    for (int i = 0; i < light_count; i++)
        total += shade(surface, lights[i]);
    colour = vec4(TONE_MAP ? total / (total + 1.0) : total, 1.0);
}
