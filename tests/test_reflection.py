"""What <hone/reflect.h> says of modules from glslang, and of decorations that only assembly can write."""
import ctypes
import unittest

import support
from hone_library import NONE, Module

ENTRY_POINTS, MODES, VARIABLES, SPEC_CONSTANTS, CAPABILITIES, EXTENSIONS = range(6)
MATRIX, ARRAY, RUNTIME_ARRAY, STRUCT, IMAGE = 4, 5, 6, 7, 9
RELAXED_PRECISION, SPEC_ID, FLAT, BINDING, OFFSET, USER_SEMANTIC = 0, 1, 14, 33, 35, 5635

FRAGMENT = """#version 450
layout(early_fragment_tests) in;
struct Light { vec3 place; float power; mat2x3 frame; };
layout(set = 1, binding = 2) uniform Scene {
    float time; Light lights[2]; layout(row_major) mat4x3 view;
} scene;
layout(binding = 3) buffer Counts { uint total; uvec2 each[]; } counts[4];
layout(push_constant) uniform Push { layout(offset = 64) vec2 late; layout(offset = 8) float early; } push;
layout(binding = 4) uniform sampler2DArrayShadow shadows;
layout(binding = 5, r32ui) uniform uimageBuffer texels;
layout(binding = 6, input_attachment_index = 0) uniform subpassInputMS before;
layout(binding = 7) uniform sampler unused;
layout(location = 3, component = 2) in vec2 place;
layout(location = 0) out vec4 colour;
float shade() { return texture(shadows, place.xyxy) + scene.time + push.early; }
void main() {
    colour = shade() * gl_FragCoord + subpassLoad(before, 0) + counts[1].total + imageLoad(texels, 0);
}
"""

GROUPS = """OpCapability Shader
OpExtension "SPV_GOOGLE_hlsl_functionality1"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in
OpEntryPoint GLCompute %other "other"
OpExecutionMode %main OriginUpperLeft
OpExecutionMode %other LocalSize 2 3 4
OpDecorate %flat Flat
OpDecorate %flat RelaxedPrecision
%flat = OpDecorationGroup
OpDecorate %far Offset 48
%far = OpDecorationGroup
OpGroupDecorate %flat %in
OpGroupMemberDecorate %far %block 0
OpDecorate %in Location 0
OpDecorateString %in UserSemantic "TEXCOORD"
OpDecorate %block Block
%void = OpTypeVoid
%fn = OpTypeFunction %void
%int = OpTypeInt 32 1
%block = OpTypeStruct %int
%in_ptr = OpTypePointer Input %int
%push_ptr = OpTypePointer PushConstant %block
%in = OpVariable %in_ptr Input
%push = OpVariable %push_ptr PushConstant
%main = OpFunction %void None %fn
%a = OpLabel
OpReturn
OpFunctionEnd
%other = OpFunction %void None %fn
%b = OpLabel
%all = OpLoad %block %push
OpReturn
OpFunctionEnd
"""


@unittest.skipIf(support.SANITIZED, "Python cannot load a sanitized library")
class Reflection(unittest.TestCase):
    def read(self, source, stage, target="vulkan1.1"):
        module = Module(support.compile_text(source, stage, target=target))
        self.addCleanup(module.module_free)
        return module

    @staticmethod
    def variables(module, entry=0):
        infos = map(module.variable_info_of, module.list(VARIABLES, entry))
        return {info.name.decode(): info for info in infos}

    @staticmethod
    def members(module, structure):
        infos = (module.member_info_of(structure, i) for i in range(module.type_info_of(structure).length))
        return {info.name.decode(): info for info in infos}

    def test_the_entry_point_and_its_variables(self):
        for target in "vulkan1.0", "vulkan1.2":
            m = self.read(FRAGMENT, "frag", target)
            entry, = m.list(ENTRY_POINTS)
            info = m.entry_info_of(entry)
            self.assertEqual((info.name, info.stage, info.function), (b"main", 4, m.entry_point(None)))
            self.assertEqual([m.literal_words(mode) for mode in m.list(MODES, entry)], [[7], [9]])
            found = self.variables(m)
            self.assertEqual(
                {name: (v.set, v.binding, v.descriptor_type) for name, v in found.items() if v.set != NONE},
                {"scene": (1, 2, 6), "counts": (0, 3, 7), "shadows": (0, 4, 1), "texels": (0, 5, 5),
                 "before": (0, 6, 10), "unused": (0, 7, 0)})
            place = found["place"]
            self.assertEqual((place.storage, place.location, place.component, place.builtin), (1, 3, 2, NONE))
            self.assertEqual(found["gl_FragCoord"].builtin, 15)
            if target == "vulkan1.0":  # later, glslang lists even the unused ones
                self.assertEqual(set(found) - set(self.variables(m, entry)), {"unused"})

    def test_types_and_layouts(self):
        m = self.read(FRAGMENT, "frag")
        found = self.variables(m)
        scene, members = m.type_info_of(found["scene"].type), self.members(m, found["scene"].type)
        self.assertEqual((scene.name, scene.kind, scene.size), (b"Scene", STRUCT, 160))
        self.assertEqual([(each.offset, each.size, each.matrix_stride, each.is_row_major)
                          for each in members.values()], [(0, 4, 0, 0), (16, 96, 0, 0), (112, 48, 16, 1)])
        lights = m.type_info_of(members["lights"].type)
        self.assertEqual((lights.kind, lights.length, lights.stride), (ARRAY, 2, 48))
        frame = m.type_info_of(self.members(m, lights.element)["frame"].type)
        self.assertEqual((frame.kind, frame.length, m.type_info_of(frame.element).length), (MATRIX, 2, 3))
        counts = m.type_info_of(found["counts"].type).element
        each = m.type_info_of(self.members(m, counts)["each"].type)
        self.assertEqual((m.type_info_of(counts).size, each.kind, each.stride), (8, RUNTIME_ARRAY, 8))
        self.assertEqual(m.type_info_of(found["push"].type).size, 72)
        images = [m.type_info_of(found[name].type) for name in ("shadows", "texels", "before")]
        self.assertEqual([(image.kind, image.dimension, image.format, image.traits) for image in images],
                         [(IMAGE, 1, 0, 1 | 4 | 16), (IMAGE, 5, 33, 8), (IMAGE, 6, 0, 2 | 8)])

    def test_specialised_sizes_count_as_their_defaults(self):
        source = """#version 450
            layout(local_size_x = 8, local_size_x_id = 5, local_size_y = 2) in;
            layout(constant_id = 9) const int COUNT = 6;
            layout(binding = 0) buffer Data { float items[COUNT]; } data;
            void main() { data.items[0] = 1; }"""
        for target in "vulkan1.1", "vulkan1.3":
            m = self.read(source, "comp", target)
            self.assertEqual(list(m.entry_info_of(*m.list(ENTRY_POINTS)).workgroup_size), [8, 2, 1])
            defaults = {m.decoration_list(each, -1, SPEC_ID)[0]: m.literal_words(each)
                        for each in m.list(SPEC_CONSTANTS)}
            self.assertEqual(defaults, {5: [8], 9: [6]})
            self.assertEqual(m.type_info_of(self.variables(m)["data"].type).size, 24)

    def test_groups_strings_and_two_entry_points(self):
        m = self.read(GROUPS, "spvasm")
        fragment, compute = m.list(ENTRY_POINTS)
        (located,), (push,) = m.list(VARIABLES, fragment), m.list(VARIABLES, compute)
        self.assertEqual([m.literal_words(mode) for mode in m.list(MODES, compute)], [[17, 2, 3, 4]])
        self.assertEqual(list(m.entry_info_of(fragment).workgroup_size), [0, 0, 0])
        kinds = FLAT, RELAXED_PRECISION, BINDING
        self.assertEqual([m.decoration_list(located, -1, kind) for kind in kinds], [[], [], None])
        semantic = m.decoration_list(located, -1, USER_SEMANTIC)
        self.assertEqual(bytes((ctypes.c_uint32 * 3)(*semantic)), b"TEXCOORD\0\0\0\0")
        block = m.variable_info_of(push).type
        self.assertEqual((m.decoration_list(block, 0, OFFSET), m.type_info_of(block).size), ([48], 52))
        self.assertEqual([m.literal_words(each) for each in m.list(CAPABILITIES)], [[1]])
        self.assertEqual(len(m.list(EXTENSIONS)), 1)
        with self.assertRaisesRegex(AssertionError, "is not one of HONE_LIST_ENTRY_POINTS"):
            m.list(VARIABLES, m.entry_point(None))
