"""examples/material.c must draw what the same material does in GLSL."""
import random
import struct
import unittest

import support
import lavapipe

VERTEX = """#version 450
layout(location = 0) in vec4 point;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;
void main() {
    gl_Position = vec4((gl_VertexIndex + 0.5) / 2 - 1, 0, 0, 1);
    gl_PointSize = 1;
    uv = point.xy;
    normal = point.yzw;
}"""

FRAGMENT = """#version 450
layout(constant_id = 0) const uint light_count = 4;
struct Light { vec3 direction, colour; };
layout(binding = 0) uniform Scene { mat3 normal_matrix; vec4 tint; vec3 ambient; Light lights[4]; };
layout(set = 1, binding = 0) uniform texture2D bricks;
layout(set = 1, binding = 1) uniform texture2D mosses;
layout(set = 1, binding = 2) uniform sampler repeating;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 colour;
void main() {
    vec4 brick = texture(sampler2D(bricks, repeating), uv * 3);
    vec4 moss = texture(sampler2D(mosses, repeating), uv);
    vec3 facing = normalize(normal_matrix * normal), sum = ambient;
    for (uint i = 0; i < light_count; i++)
        sum += lights[i].colour * clamp(dot(lights[i].direction, facing), 0, 1);
    colour = mix(brick * tint, moss, clamp(moss.a, 0, 1)) * vec4(sum, 1);
}"""


class Material(unittest.TestCase):
    def test_it_draws_what_glsl_does(self):
        built = support.call(support.BUILD / "example_material")
        support.validate(built, "vulkan1.1")
        vertex = support.compile_text(VERTEX, "vert", target="vulkan1.1")
        written = support.compile_text(FRAGMENT, "frag", target="vulkan1.1")
        numbers = random.Random(1)
        for light_count in range(5):
            buffers = [struct.pack("=64f", *(numbers.uniform(-1, 1) for _ in range(64))) for _ in range(2)]
            got, wanted = (struct.unpack("=16f", lavapipe.run_buffers(vertex, buffers, {0: light_count},
                                                                      fragment=fragment)[0])
                           for fragment in (built, written))
            self.assertGreater(len(set(wanted)), 8)
            for got_value, wanted_value in zip(got, wanted):
                self.assertAlmostEqual(got_value, wanted_value, places=3)
