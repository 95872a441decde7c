"""--legalize-hlsl makes front ends' output valid and keeps its meaning, or says what stands in the way."""
import itertools
import re

import lavapipe
import routes
import spirv_rules
import support
from random_programs.handles import PRELUDE, RESOURCE_KINDS, Handles, twins
from support import HONE, disassemble

TARGET = "vulkan1.1"
RESOURCES = """
[[vk::binding(0, 1)]] Texture2D first; [[vk::binding(1, 1)]] Texture2D second;
[[vk::binding(2, 1)]] SamplerState repeating; [[vk::binding(4, 1)]] RWTexture2D<uint> canvas;
[[vk::binding(0)]] RWStructuredBuffer<int> words;
"""

# As DXC writes it: every pointer parameter is in the Function class, and a buffer's local alias is a pointer.
WRONG_POINTERS = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpMemberDecorate %Laid 0 Offset 4
OpMemberDecorate %Laid 1 Offset 8
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%Laid = OpTypeStruct %uint %uint
%Plain = OpTypeStruct %uint %uint
%Block = OpTypeStruct %Laid
%to_block = OpTypePointer StorageBuffer %Block
%to_laid = OpTypePointer StorageBuffer %Laid
%to_shared = OpTypePointer Workgroup %Plain
%to_alias = OpTypePointer Function %to_block
%to_plain = OpTypePointer Function %Plain
%to_uint = OpTypePointer Function %uint
%buffer = OpVariable %to_block StorageBuffer
%shared = OpVariable %to_shared Workgroup
%action = OpTypeFunction %void
%copier = OpTypeFunction %void %to_plain %to_plain
%copy_and_count = OpFunction %void DontInline %copier
%to = OpFunctionParameter %to_plain
%from = OpFunctionParameter %to_plain
%body = OpLabel
%value = OpLoad %Plain %from
OpStore %to %value
%count = OpAccessChain %to_uint %to %one
%old = OpAtomicIAdd %uint %count %one %zero %one
OpReturn
OpFunctionEnd
%main = OpFunction %void None %action
%entry = OpLabel
%alias = OpVariable %to_alias Function
OpStore %alias %buffer
%block = OpLoad %to_block %alias
%laid = OpAccessChain %to_laid %block %zero
%there = OpFunctionCall %void %copy_and_count %shared %laid
%back = OpFunctionCall %void %copy_and_count %laid %shared
OpReturn
OpFunctionEnd
"""


def compiled(source, stage="frag"):
    flags = "-D", "-Od", "-g", "-e", "main"
    return support.compile_text(RESOURCES.replace("\n", " ") + source, stage, *flags, target=TARGET)


def kernel(body, functions=""):
    return compiled(f"{functions} [numthreads(1, 1, 1)] void main() {{ {body} }}", "comp")


def assembled(text):
    return support.compile_text(text, "spvasm", target=TARGET)


def texel(texture, x):
    """What the runner puts in the red channel of the first row."""
    return (x * 4 * 7 + texture * 11) % 19 - 9 & 0xFFFFFFFF


class HlslTest(support.FolderTest):
    def legalized(self, module, *flags):
        output = support.optimize(module, "--legalize-hlsl", *flags)
        support.validate(output, TARGET)
        self.assertEqual(spirv_rules.broken(module, output), [])
        return output

    def assert_gives(self, module, before, after):
        for level in support.LEVELS:
            self.assertEqual(lavapipe.run(self.legalized(module, level), before), after, level)

    def assert_refused(self, module, pattern, *flags):
        done = support.attempt(HONE, "opt", "--legalize-hlsl", *flags, "-", "-o", "-", stdin=module)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertRegex(done.stderr.decode(), pattern)


class Mended(HlslTest):
    def test_resources_are_copied_passed_and_returned(self):
        functions = """struct Material { Texture2D image; SamplerState filter; };
            static Texture2D kept;
            Texture2D either(bool is_first) { if (is_first) return first; return second; }
            int shade(Material m) { return m.image.SampleLevel(m.filter, 0.1, 0).r; }"""
        module = kernel("""Material m = { either(false), repeating }; kept = either(true);
            words[0] = shade(m); m.image = kept; words[1] = shade(m);""", functions)
        self.assert_gives(module, [0, 0], [texel(1, 0), texel(0, 0)])

    def test_a_loop_is_unrolled_for_an_index_or_an_offset(self):
        module = kernel("""Texture2D both[2]; both[0] = first; both[1] = second;
            [loop] for (int i = 0; i < 2; i++) { if (words[4] != 0) continue; words[i] = both[i].Load(0).r; }
            [loop] for (int x = 1; x < 3; x++)
                words[1 + x] = first.SampleLevel(repeating, 0.1, 0, int2(x, 0)).r;""")
        self.assert_gives(module, [0] * 5, [texel(0, 0), texel(1, 0), texel(0, 1), texel(0, 2), 0])

    def test_storage_classes_and_layouts(self):
        module = assembled(WRONG_POINTERS)
        self.assert_gives(module, [5, 6, 7], [5, 6, 9])
        self.assertEqual(support.attempt(HONE, "opt", "-", "-o", "-", stdin=module).returncode, 1)

    def test_a_pointer_is_selected(self):
        text = WRONG_POINTERS.replace("%laid = OpAccessChain %to_laid %block %zero", """
            %direct = OpAccessChain %to_laid %buffer %zero
            %aliased = OpAccessChain %to_laid %block %zero
            %count_at = OpAccessChain %to_uint %direct %one
            %before = OpLoad %uint %count_at
            %is_zero = OpIEqual %bool %before %zero
            %laid = OpSelect %to_plain %is_zero %direct %aliased""")
        module = assembled(text.replace("%void =", "%bool = OpTypeBool\n%void ="))
        self.assert_gives(module, [5, 6, 7], [5, 6, 9])

    def test_a_copy_of_an_image_takes_its_format(self):
        same = "RWTexture2D<uint> same(RWTexture2D<uint> t) { if (words[0]) return t; return t; }"
        text = disassemble(kernel("RWTexture2D<uint> t = same(canvas); t[uint2(1, 1)] = 3;", same))
        image = re.search(r"(\S+) = (OpTypeImage .*)R32ui\n", text)
        text = text.replace(image[0], f"{image[0]}%wide = {image[2]}Rgba32ui\n")
        text = text.replace(f"UniformConstant {image[1]}\n", "UniformConstant %wide\n")
        after = disassemble(self.legalized(assembled(text.replace(f"{image[1]} %canvas", "%wide %canvas"))))
        self.assertEqual(re.findall(r"R\w+ui\b|OpImageWrite", after.split("OpTypeVoid")[1]),
                         ["Rgba32ui", "OpImageWrite"])

    def test_an_atomic_reaches_an_image_through_a_copy(self):
        swap = """void swap(RWTexture2D<uint> t, uint v, out uint old) {
            InterlockedExchange(t[uint2(0, 0)], v, old); }"""
        module = kernel("""RWTexture2D<uint> copy = canvas; uint old;
            swap(copy, 7, old); swap(copy, 8, old); words[0] = old;""", swap)
        self.assert_gives(module, [0], [7])

    def test_a_choice_among_elements_keeps_non_uniform(self):
        _, module = twins(PRELUDE.format(*RESOURCE_KINDS["image"]) + """void main() {
            double h = double(zero); if (words[0] == 0u) h = double(gl_LocalInvocationIndex); use(h); }""")
        text = disassemble(module)
        chosen = re.findall(r"(\S+) = OpAccessChain \S+ %all \S+\n *(\S+) = OpLoad", text)[-1]
        marks = "".join(f"OpDecorate {each} NonUniform\n" for each in chosen)
        needs = 'OpCapability ShaderNonUniform\nOpExtension "SPV_EXT_descriptor_indexing"'
        text = text.replace("OpCapability Float64", needs).replace("OpDecorate", marks + "OpDecorate", 1)
        after = disassemble(self.legalized(assembled(text)))
        sampled = re.search(r"OpImageSample\w+ %v4float (\S+)", after)[1]
        self.assertIn(f"OpDecorate {sampled} NonUniform", after)

    def test_interpolation_takes_the_input(self):
        after = disassemble(self.legalized(compiled("""
            float2 at(float4 v) { return EvaluateAttributeAtSample(v.wz, 1); }
            float2 main(float4 given : COLOR) : SV_Target { return at(given); }"""), "-O0"))
        whole = re.search(r"(\S+) = OpExtInst %v4float \S+ InterpolateAtSample %given", after)[1]
        self.assertRegex(after, rf"OpVectorShuffle %v2float {whole} \S+ 3 2")

    def test_an_array_of_arrays_becomes_one_array(self):
        def module(declared, index):
            return routes.compile_glsl(f"""#version 450
                layout(binding = 0) buffer B {{ uint i, j; vec4 v; }};
                layout(binding = 1) uniform sampler2D all{declared};
                void main() {{ v = textureLod(all{index}, vec2(0), 0); }}""", "comp", TARGET)
        (self.folder / "flat.spv").write_bytes(module("[6]", "[i % 2 * 3 + j % 3]"))
        output = self.legalized(module("[2][3]", "[i % 2][j % 3]"))
        self.assertEqual(re.findall(r"OpTypeArray \S+ (\S+)", disassemble(output)), ["%uint_6"])
        support.call(HONE, "verify", self.folder / "flat.spv", "-", stdin=output)

    def test_interlocks_become_one(self):
        module = routes.compile_glsl("""#version 450
            #extension GL_ARB_fragment_shader_interlock : require
            layout(pixel_interlock_ordered) in;
            layout(binding = 0) buffer B { uint a, b, c; };
            void main() { if (a == 0) { memoryBarrier(); b++; memoryBarrier(); }
                          memoryBarrier(); c++; memoryBarrier(); }""", "frag", TARGET)
        marks = itertools.cycle(["OpBeginInvocationInterlockEXT", "OpEndInvocationInterlockEXT"])
        text = re.sub("OpMemoryBarrier .*", lambda _: next(marks), disassemble(module))
        after = disassemble(self.legalized(assembled(text)))
        self.assertEqual(re.findall("OpBegin|OpEndI|OpSelectionMerge|OpStore", after),
                         ["OpBegin", "OpSelectionMerge", "OpStore", "OpStore", "OpEndI"])

    def test_what_is_unused_or_unset_goes_unless_preserved(self):
        module = compiled("""struct Out { float4 set : SV_Target0; float4 unset : SV_Target1; };
            Out main(float4 unused : COLOR) { Out o; o.set = first.Load(0); return o; }""")

        def left(*flags):
            after = disassemble(self.legalized(module, *flags))
            return after.count("OpStore"), "%unused" in after

        self.assertEqual([left(), left("--preserve-interface")], [(1, False), (1, True)])
        dead = kernel("first.Load(0); words[0] = 1;")
        self.assertNotIn("%first", disassemble(self.legalized(dead)))
        self.assertIn("%first", disassemble(self.legalized(dead, "--preserve-bindings")))

    def test_it_is_done_whatever_is_held_back(self):
        module = kernel("Texture2D copy = first; copy = second; words[0] = copy.Load(0).r;")
        for flags in ("--stop-after=0", "--disable=promote"):
            self.assertEqual(lavapipe.run(self.legalized(module, flags), [0]), [texel(1, 0)])

    def test_random_programs_do_what_their_legal_twins_do(self):
        for seed in range(20 if support.SANITIZED else 60):
            with self.subTest(seed):
                legal, illegal = twins(Handles(seed).source)
                (self.folder / "legal.spv").write_bytes(legal)
                output = self.legalized(illegal, support.LEVELS[seed % 3])
                support.call(HONE, "verify", self.folder / "legal.spv", "-", stdin=output)


class Refused(HlslTest):
    def test_a_choice_between_variables(self):
        module = kernel("Texture2D t = first; if (words[1] != 0) t = second;\n\nwords[0] = t.Load(0).r;")
        self.assert_refused(module, "shader.comp:3: `(first` or `second|second` or `first)` is chosen",
                            "--strip-debug")
        self.assert_refused(support.optimize(module, "-O0", "--strip-debug"), "variable at set 1, binding 0")

    def test_an_index_into_local_resources(self):
        module = kernel("Texture2D t[2]; t[0] = first; t[1] = second;\nwords[0] = t[words[1]].Load(0).r;")
        self.assert_refused(module, "shader.comp:2: `t` holds resources, and its index is not known")

    def test_slips_of_a_front_end_unless_they_are_dead(self):
        declared = "[[vk::binding(1)]] cbuffer Odd { float1x2 thin; float plain; };"
        self.assert_gives(kernel("words[0] = 1;", declared), [0], [1])
        self.assert_refused(kernel("words[0] = plain;", declared), "binding 1 is or holds a matrix of one")

        def mistyped(body):
            text = disassemble(kernel(body))
            return assembled(re.sub(r"OpStore %n %int_7", "OpStore %n %float_2", text))

        self.assert_gives(mistyped("int n = 7; float f = 2; words[0] = f;"), [0], [2])
        self.assert_refused(mistyped("int n = 7; float f = 2; words[0] = f + n;"),
                            "shader.comp:1: types differ")

    def test_offsets_that_vary(self):
        module = compiled("""float4 main(int2 o : A) : SV_Target {
            return first.GatherRed(repeating, 0.5, o, o, o, o); }""")
        self.assert_refused(module, "shader.frag:2: `first` is read at offsets that have to be constants")

    def test_interpolation_of_what_is_no_input(self):
        module = compiled("float main(float v : A) : SV_Target { return EvaluateAttributeAtCentroid(-v); }")
        self.assert_refused(module, "shader.frag:1: `v` is interpolated")
