"""The flags that change a module's meaning, interface or spelling each do what the manual says."""
import re
import struct
import unittest

import lavapipe
import routes
import support
from shader_case import Case, all_paths
from support import HONE, disassemble

BUFFER = "layout(binding = 0) buffer B { float f[4]; uint u[4]; };"


def glsl(source, stage="comp", *extensions, target=support.TARGET):
    lines = ["#version 460", *(f"#extension GL_{name} : require" for name in extensions), source]
    return routes.compile_glsl("\n".join(lines), stage, target)


def assembled(text, target=support.TARGET):
    return support.compile_text(text, "spvasm", target=target)


def changed(module, *flags, target=support.TARGET):
    output = support.optimize(module, "--strict", *flags)
    support.validate(output, target)
    return output


def after(module, *flags, target=support.TARGET):
    return disassemble(changed(module, *flags, target=target))


def decorations(text, kind):
    return {name: int(value) for name, value in re.findall(rf"OpDecorate %(\S+) {kind} (\d+)", text)}


def stored(module):
    return set(re.findall(r"OpStore %([a-z]\w*)", disassemble(module)))


class Inlining(unittest.TestCase):
    def test_past_the_budget_but_not_past_dont_inline(self):
        module = glsl(BUFFER + """
            void big() { for (int i = 0; i < u[0]; i++) f[i] = sin(f[i]) * cos(f[1]) + f[2]; }
            void main() { big(); big(); big(); }""")
        self.assertEqual(after(module, "-Os").count("OpFunctionCall"), 3)
        flags = ["-Os", "--inline-entry-points-exhaustive"]
        self.assertNotIn("OpFunctionCall", after(module, *flags))
        marked = assembled(re.sub(r"(%big_ = OpFunction %void) None", r"\1 DontInline", disassemble(module)))
        self.assertEqual(after(marked, *flags).count("OpFunctionCall"), 3)
        self.assertNotIn("OpFunctionCall", after(marked, *flags, "--remove-dont-inline"))


class Precision(unittest.TestCase):
    def test_only_marked_arithmetic_is_done_in_halves(self):
        module = glsl(BUFFER + """void main() {
            mediump float a = f[0], sum = 0.0;
            for (uint i = 0; i < u[0]; i++) sum += a * a;
            f[1] = sum; f[2] = f[0] * f[0]; }""")
        output = changed(module, "--convert-relaxed-to-half")
        self.assertCountEqual(re.findall(r"Op(F[AM]\w+) %(\w+)", disassemble(output)),
                              [("FMul", "half"), ("FAdd", "half"), ("FMul", "float")])
        given = struct.pack("=4f4I", 1.5, 0, 0, 0, 3, 0, 0, 0)
        [result] = lavapipe.run_buffers(output, [given])
        self.assertEqual(struct.unpack_from("=3f", result), (1.5, 6.75, 2.25))

    def test_halves_that_could_only_be_stored(self):
        module = glsl("layout(binding = 0) buffer B { float16_t h[2]; };"
                      "void main() { mediump float x = float(h[0]); h[1] = float16_t(x * 3.0); }",
                      "comp", "EXT_shader_16bit_storage")
        self.assertNotIn("OpCapability Float16", disassemble(module))
        self.assertRegex(after(module, "--convert-relaxed-to-half"), r"OpFMul %half \S+ %half_0x1_8p_1")

    def test_relaxing_marks_floats_alone(self):
        module = glsl(BUFFER + "void main() { f[0] *= f[1]; u[0] *= u[1]; }")
        text = after(module, "--relax-float-ops")
        marked = re.findall(r"OpDecorate (\S+) RelaxedPrecision", text)
        self.assertIn(re.search(r"(\S+) = OpFMul", text)[1], marked)
        self.assertNotIn(re.search(r"(\S+) = OpIMul", text)[1], marked)
        self.assertRegex(after(module, "--relax-float-ops", "--convert-relaxed-to-half"), "OpFMul %half")


class Descriptors(unittest.TestCase):
    SOURCE = BUFFER + """layout(binding = 2) uniform sampler2D all[5];
        float at(sampler2D s) { return textureLod(s, vec2(0), 0).x; }
        void main() { for (int i = 1; i < 4; i += 2) f[i] = sin(at(all[INDEX])) * f[0] + cos(f[2]); }"""

    def test_each_used_element_gets_its_binding(self):
        text = after(glsl(self.SOURCE.replace("INDEX", "i")), "-O0", "--descriptor-array-scalar-replacement")
        self.assertEqual(decorations(text, "Binding"), {"_": 0, "all_1_": 3, "all_3_": 5})
        self.assertEqual(re.findall(r"OpLoad \S+ %(all\w+)", text), ["all_1_", "all_3_"])

    def test_an_unknown_index_is_an_error(self):
        with self.assertRaisesRegex(support.ToolFailure, "`all` cannot be split"):
            changed(glsl(self.SOURCE.replace("INDEX", "u[0]")), "--descriptor-scalar-replacement")

    def test_members_follow_the_arrays_before_them(self):
        text = disassemble(glsl(self.SOURCE.replace("INDEX", "4")))
        array, image = re.search(r"(\S+) = OpTypeArray (%\d+) %uint_5", text).groups()
        text = re.sub(f"(\\S+ = OpTypePointer UniformConstant) {array}",
                      f"%S = OpTypeStruct {array} {image} {array}\n\\1 %S", text)
        module = assembled(text.replace("%all %int_4", "%all %int_2 %int_4"))
        for kind, binding in (("scalar", 12), ("composite-scalar", 8)):
            text = after(module, f"--descriptor-{kind}-replacement")
            self.assertCountEqual(decorations(text, "Binding").values(), [0, binding])
        with self.assertRaisesRegex(support.ToolFailure, "is a struct that holds resources"):
            changed(module, "--legalize-hlsl")


class Marks(unittest.TestCase):
    def test_volatile_goes_on_the_variable_or_its_loads(self):
        source = BUFFER + "void main() { u[0] = gl_SubgroupSize + gl_LaunchIDEXT.x; }"
        text = disassemble(support.compile_text(
            "#version 460\n#extension GL_EXT_ray_tracing : require\n"
            "#extension GL_KHR_shader_subgroup_basic : require\n" + source, "rgen"))
        text = re.sub(r"OpDecorate \S+ (Volatile|Coherent)", "", text)
        self.assertEqual(re.findall(r"(\S+) Volatile", after(assembled(text), "--spread-volatile-semantics")),
                         ["%gl_SubgroupSize"])
        text = text.replace("Logical GLSL450", "Logical Vulkan")
        text = text.replace("OpCapability", "OpCapability VulkanMemoryModel\nOpCapability", 1)
        text = after(assembled(text), "--spread-volatile-semantics")
        self.assertEqual(re.findall(r"(Op\w+) .*(%\S+) Volatile", text), [("OpLoad", "%gl_SubgroupSize")])

    def test_forward_references_get_their_opcode(self):
        text = """OpCapability Shader
            OpExtension "SPV_KHR_non_semantic_info"
            %set = OpExtInstImport "NonSemantic.Notes"
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main"
            OpExecutionMode %main LocalSize 1 1 1
            %void = OpTypeVoid
            %action = OpTypeFunction %void
            %early = OpExtInst %void %set 1 %late
            %late = OpExtInst %void %set 2 %early
            %main = OpFunction %void None %action
            %entry = OpLabel
            OpReturn
            OpFunctionEnd"""
        # Debian's tools know neither the opcode nor the extension.
        fixed = support.optimize(assembled(text), "--strict", "--fix-opextinst-opcodes")
        self.assertIn(b"SPV_KHR_relaxed_extended_instruction", fixed)
        self.assertEqual([fixed.count(struct.pack("<HH", opcode, 6)) for opcode in (12, 4433)], [1, 1])

    def test_interpolation_takes_the_input(self):
        text = disassemble(glsl("layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;"
                                "void main() { o = interpolateAtCentroid(v); }", "frag"))
        module = assembled(re.sub(r"(.* OpExtInst .*) %v\n", r"%w = OpLoad %v4float %v\n\1 %w\n", text))
        self.assertRegex(after(module, "-O0", "--interpolate-fixup"), r"InterpolateAtCentroid %v\n")

    def test_unused_inputs_and_ends_of_arrays_go(self):
        text = after(glsl("layout(location = 0) in vec4 unused; layout(location = 1) in vec4 v[5];"
                          "void main() { gl_Position = v[2]; }", "vert"), "--eliminate-dead-input-components")
        self.assertNotIn("%unused", text)
        self.assertIn("%v = OpVariable %_ptr_Input__arr_v4float_uint_3", text)


class Capabilities(unittest.TestCase):
    USES = {"Float64": "f[0] = float(double(f[1]) / 3.0lf)",
            "ImageQuery": "u[0] = textureSize(s, 0).x",
            "MinLod": "f[0] = textureClampARB(s, v, f[1]).x",
            "ImageGatherExtended": "f[0] = textureGatherOffset(s, v, ivec2(u[0])).x",
            "StorageImageReadWithoutFormat": "f[0] = imageLoad(any_format, ivec2(0)).x",
            "StorageImageWriteWithoutFormat": "imageStore(any_format, ivec2(0), vec4(1))",
            "InterpolationFunction": "f[0] = interpolateAtCentroid(v).x",
            "GroupNonUniformVote": "u[0] = uint(subgroupAll(u[1] > 0))",
            "GroupNonUniformShuffle": "u[0] = subgroupShuffle(u[1], u[2])",
            "GroupNonUniformShuffleRelative": "u[0] = subgroupShuffleUp(u[1], 1)",
            "GroupNonUniformQuad": "u[0] = subgroupQuadSwapVertical(u[1])",
            "GroupNonUniformArithmetic": "u[0] = subgroupAdd(u[1])",
            "GroupNonUniformClustered": "u[0] = subgroupClusteredAdd(u[1], 2)",
            "GroupNonUniformPartitionedNV": "u[0] = subgroupPartitionedAddNV(u[1], uvec4(u[2]))",
            "ShaderClockKHR": "u[0] = clock2x32ARB().x"}
    EXTENSIONS = ["ARB_sparse_texture_clamp", "ARB_shader_clock", "EXT_shader_image_load_formatted",
                  "NV_shader_subgroup_partitioned", "KHR_shader_subgroup_clustered",
                  *(f"KHR_shader_subgroup_{name}"
                    for name in ("vote", "shuffle", "shuffle_relative", "quad", "arithmetic"))]

    def test_each_stays_just_while_it_is_used(self):
        for used in self.USES:
            body = "".join(f"if (never{' || true' * (name == used)}) {code};"
                           for name, code in self.USES.items())
            module = glsl(BUFFER + f"""layout(binding = 1) uniform sampler2D s;
                layout(location = 0) in vec2 v; layout(binding = 2) uniform image2D any_format;
                void main() {{ bool never = false; {body} }}""", "frag", *self.EXTENSIONS)
            text = after(module, "--trim-capabilities")
            left = set(re.findall(r"OpCapability (\w+)", text)) & set(self.USES)
            self.assertEqual(left, {used, "GroupNonUniformArithmetic" if "Add" in self.USES[used] else used})
            self.assertEqual('OpExtension "SPV_KHR_shader_clock"' in text, used == "ShaderClockKHR")
            self.assertIn("%any_format", text)

    def test_those_that_modes_need(self):
        text = disassemble(glsl("layout(derivative_group_quadsNV, local_size_x = 2, local_size_y = 2) in;"
                                "void main() {}", "comp", "NV_compute_shader_derivatives"))
        unused = ["ComputeDerivativeGroupLinearNV", "FragmentShaderPixelInterlockEXT", "RayQueryKHR"]
        extensions = 'OpExtension "SPV_EXT_fragment_shader_interlock"\nOpExtension "SPV_KHR_ray_query"\n'
        added = "".join(f"OpCapability {name}\n" for name in unused) + extensions
        module = assembled(text.replace("OpExtension", added + "OpExtension", 1))
        self.assertEqual(after(module, "--trim-capabilities"), after(assembled(text)))


class CanonicalIds(unittest.TestCase):
    def test_only_the_numbers_change(self):
        def renumbered(module):
            numbers = {}
            text = support.call("spirv-dis", "--raw-id", "--no-header", "--no-indent", "-", stdin=module)
            return [numbers.setdefault(word, len(numbers)) if word.startswith(b"%") else word
                    for word in text.split()]

        # The last has more loads and constants than their runs of ids hold.
        modules = [Case(path).compile() for path in all_paths() if path.suffix == ".spvasm"]
        sums = "".join(f"f[u[0]] += {i}.5;" for i in range(300))
        modules.append(glsl(f"{BUFFER} void main() {{ {sums} }}"))
        plain = [support.optimize(module) for module in modules]
        canonical = [support.optimize(module, "--canonicalize-ids") for module in modules]
        self.assertEqual(list(map(renumbered, canonical)), list(map(renumbered, plain)))
        support.validate(canonical[-1])

    def test_other_code_before_a_statement_leaves_its_words_alone(self):
        def ending(start, *flags):
            source = f"{BUFFER} void main() {{ {start} f[0] = sin(f[1]) * f[2]; }}"
            return support.optimize(glsl(source), *flags)[-60:]

        self.assertNotEqual(ending(""), ending("barrier();"))
        self.assertEqual(ending("", "--canonicalize-ids"), ending("barrier();", "--canonicalize-ids"))


class Stages(support.FolderTest):
    VERTEX = """layout(location = 0) in vec4 place; layout(location = 0) out vec4 colour;
        layout(location = 1) out vec2 x; layout(location = 1, component = 2) out vec2 y;
        layout(location = 2) out vec4 declared; layout(location = 3) out vec4 unknown;
        layout(location = 4) out vec4 read_back;
        void main() {
            gl_Position = vec4(place.x, 0, 0.5, 1); gl_PointSize = 1;
            x = cos(place.xy); y = place.zw; declared = tan(place); unknown = exp(place);
            if (place.y > 0) read_back = place; else read_back = -place;
            colour = read_back; }"""
    FRAGMENT = """layout(location = 0) in vec4 colour; layout(location = 1, component = 2) in vec2 y;
        layout(location = 2) in vec4 declared; layout(location = 0) out vec4 result;
        void main() { vec4 dead = declared; result = colour + y.xyxy; }"""

    def files(self, **sources):
        for stage, source in sources.items():
            (self.folder / stage).write_bytes(glsl(source, stage))
        return [self.folder / stage for stage in sources]

    def linked(self, *flags, **sources):
        support.call(HONE, "opt", "--pipeline", *flags, *self.files(**sources), "-o", self.folder / "out")
        modules = self.contents(self.folder / "out")
        for module in modules.values():
            support.validate(module)
        return modules

    def test_unread_outputs_go_with_their_code(self):
        out = self.linked(frag=self.FRAGMENT, vert=self.VERTEX)
        self.assertEqual(stored(out["vert"]), {"colour", "y", "read_back"})
        self.assertNotRegex(disassemble(out["vert"]), "Cos|Tan|Exp|%unknown|%x ")
        self.assertIn("%declared = OpVariable", disassemble(out["vert"]))
        points = struct.pack("=16f", *(n for x in (-0.75, -0.25, 0.25, 0.75) for n in (x, x, 2, 3)))
        given = self.contents()
        pictures = [lavapipe.run_buffers(each["vert"], [points], fragment=each["frag"])
                    for each in (given, out)]
        self.assertEqual(pictures[0], pictures[1])
        self.assertTrue(any(pictures[0][0]))
        self.assertEqual(support.optimize(given["vert"], "--next-stage", self.folder / "out" / "frag"),
                         out["vert"])
        trimmed = self.linked("--trim-interface", frag=self.FRAGMENT, vert=self.VERTEX)
        self.assertNotIn("%declared", disassemble(trimmed["vert"]))

    def test_deadness_goes_back_through_every_stage(self):
        def passing(layout, index, end="", array=""):
            return f"""{layout} layout(location = 0) in vec4 a[]; layout(location = 1) in vec4 b[];
                layout(location = 0) out vec4 dead{array}; layout(location = 1) out vec4 live{array};
                void main() {{ dead{index} = a[0]; live{index} = b[1]; {end} }}"""
        out = self.linked(
            geom=passing("layout(triangles) in; layout(points, max_vertices = 1) out;", "", "EmitVertex();"),
            vert="layout(location = 0) out vec4 dead; layout(location = 1) out vec4 live;"
                 "void main() { dead = live = vec4(1); gl_PointSize = 2; }",
            frag="layout(location = 1) in vec4 b; layout(location = 0) out vec4 live;"
                 "void main() { live = b; }",
            tese=passing("layout(triangles) in;", ""),
            tesc=passing("layout(vertices = 3) out;", "[gl_InvocationID]", array="[]"))
        for stage, module in out.items():
            self.assertEqual(disassemble(module).count("OpStore"), 1, stage)
            self.assertRegex(disassemble(module), r"(OpStore|OpAccessChain \S+) %live")

    def test_captured_outputs_and_elements_that_may_be_read_stay(self):
        out = self.linked(
            vert="""layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 captured;
                layout(location = 1) out vec4 fixed_[2]; layout(location = 3) out vec4 any_[2];
                void main() { captured = vec4(1); fixed_[0] = vec4(2); fixed_[1] = vec4(3);
                              any_[0] = vec4(4); any_[1] = vec4(5); }""",
            frag="""layout(location = 1) in vec4 a[2]; layout(location = 3) in vec4 b[2];
                layout(location = 0) out vec4 o; void main() { o = a[1] + b[int(gl_FragCoord.x)]; }""")
        self.assertEqual(re.findall(r"OpConstant %float (\d)", disassemble(out["vert"])), list("1345"))

    def test_mistakes_write_nothing(self):
        vert, frag, comp, tese = self.files(vert=self.VERTEX, frag=self.FRAGMENT, comp="void main() {}",
                                            tese="layout(triangles) in; void main() {}")
        before = self.contents()
        for status, pattern, *flags in ((1, "the same stage", "--pipeline", vert, vert),
                                        (1, "of a graphics stage", "--pipeline", comp, frag),
                                        (1, "both tessellation stages", "--pipeline", vert, tese, frag),
                                        (1, "take the outputs of another", "--next-stage", vert, frag),
                                        (1, "have outputs for a next", "--next-stage", frag, frag),
                                        (2, "a file for each stage", "--pipeline")):
            done = support.attempt(HONE, "opt", *flags, "-o", self.folder / "out")
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertIn(pattern, done.stderr.decode())
            self.assertEqual(self.contents(), before)
