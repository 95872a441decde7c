"""Lowering and the example back end: on its simulator, a shader must do what it does on lavapipe."""
import ctypes
import itertools
import json
import random
import re
import struct
import unittest

import hone_library
import lavapipe
import routes
import shader_case
import simulate
import support
import toy_gpu
from random_programs.check import Trial, Unusable
from test_opcodes_on_lavapipe import Variant

CALLS, INTERFACE, BUFFERS, LOCALS, SCALARS, OPERATIONS, CONSTANT_DIVISION, DIVISION, INT64 = (
    1 << bit for bit in range(9))
EVERYTHING = 2 * INT64 - 1
DIVISIONS = {"udiv", "umod", "idiv", "irem", "imod"}
NEVER_LEFT = re.compile(r".2[iu]64|.2f8")
FLUSH_TO_ZERO, ROUND_TO_ZERO = 4460, 4463
ALU, SPIRV, PHI = 1, 3, 11  # of hone_kind
COMPOSITES = range(3, 8)  # of hone_type_kind
WORDS = shader_case.WORDS
EXTENSIONS = ("KHR_shader_subgroup_ballot", "KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_shuffle",
              "KHR_shader_subgroup_vote", "EXT_shader_explicit_arithmetic_types", "EXT_buffer_reference2",
              "EXT_null_initializer", "EXT_scalar_block_layout", "NV_shader_subgroup_partitioned")


def glsl(text, stage="comp"):
    header = "".join(f"#extension GL_{name} : require\n" for name in EXTENSIONS)
    return routes.compile_glsl(f"#version 450\n{header}{text}", stage, support.TARGET)


def compute(body, declarations="", invocations=1):
    return glsl(f"""layout(local_size_x = {invocations}) in;
        layout(binding = 0) buffer Words {{ uint w[]; }};
        layout(binding = 1) buffer Floats {{ float f[]; }};
        {declarations}
        void main() {{ uint me = gl_LocalInvocationIndex; {body} }}""")


def simulated(module, words, entry="main", spec=None):
    job = routes.Job("comp", support.TARGET, [struct.pack(f"={len(words)}I", *words)], spec, entry)
    return list(memoryview(toy_gpu.run(module, job)[0]).cast("I"))


def padded(*words):
    return [*words, *[0] * (WORDS - len(words))]


def floats(*values):
    return padded(*(shader_case.word(f"{value:f}") for value in values))


class Simulated(unittest.TestCase):
    def assert_same(self, module, words=range(WORDS)):
        got = simulated(module, words)
        self.assertNotEqual(got, list(words))
        self.assertEqual(got, lavapipe.run(module, words))

    def test_random_programs(self):
        outcomes = list(simulate.outcomes(range(24 if support.SANITIZED else 40)))
        self.assertEqual({trial.seed: found for trial, found in outcomes if found}, {})
        self.assertEqual({trial.job.stage for trial, _ in outcomes}, {"comp", "vert", "frag"})

    def test_the_shader_tests_that_expect_words(self):
        cases = [case for case in map(shader_case.Case, shader_case.all_paths())
                 if case.expect and not case.compile_flags]
        refused = []
        for case in cases:
            with self.subTest(case.path.name):
                module = case.compile() if case.path.suffix != ".comp" else routes.compile_glsl(
                    case.path.read_text(), "comp", case.target)
                try:
                    got = simulated(module, padded(*case.input), case.entry, case.spec)
                except support.ToolFailure as failure:
                    self.assertIn("the GPU cannot do this", str(failure))
                    refused.append(case.path.name)
                    continue
                self.assertEqual([None if want is None else word for word, want in zip(got, case.expect)],
                                 case.expect)
        self.assertLess(len(refused), len(cases) / 10, refused)

    def test_registers_that_swap_and_are_cast(self):
        self.assert_same(compute("""
            uint a = w[1], b = w[2], c = w[3], last = 0; float x = f[4]; uint y = w[5];
            for (uint i = 0; i < w[7]; i++) {
                last = a; a = b; b = c; c = last;
                uint bits = floatBitsToUint(x); x = uintBitsToFloat(y); y = bits;
                w[20 + i] = a * 100 + b * 10 + c + floatBitsToUint(x) * 1000;
            }
            w[0] = last; f[1] = x; w[2] = y;"""))

    def test_what_is_uniform_in_a_loop_diverges_after_it(self):
        module = compute("""
            uint i = 0, chosen = 5;
            while (i * w[2] < w[me]) i++;
            switch (me % 3) { case 0: chosen = w[9]; case 1: chosen += w[10]; w[80 + me] = chosen; }
            w[40 + me] = i * 100 + chosen;""", invocations=8)
        self.assert_same(module)
        self.assertRegex(toy_gpu.compile_module(module), r"iadd.32 s\d+, (s\d+, 0x1|0x1, s\d+)\n")

    def test_the_simulator_notices_a_scalar_register_that_diverges(self):
        assembly = toy_gpu.compile_module(compute("w[me] = me;", invocations=2))
        with self.assertRaisesRegex(toy_gpu.Fault, "a scalar register is given"):
            toy_gpu.dispatch(re.sub(r"\bv(\d)", r"s\1", assembly), [bytes(8)])

    def test_subgroups(self):
        self.assert_same(compute("""
            uint sum = me % 2 == 0 ? subgroupAdd(w[me]) : subgroupMax(w[me]);
            uvec2 pair = subgroupShuffle(uvec2(sum, me), 3 - me);
            w[10 + me] = pair.x * 10 + pair.y + (subgroupElect() ? 999 : 0) + (subgroupAny(me == 2) ? 99 : 0);
            w[20 + me] = subgroupBallotBitCount(subgroupBallot(me > 0)) + subgroupBroadcastFirst(me + 7);""",
                                 invocations=4))

    def test_waves_meet_at_a_barrier(self):
        self.assert_same(compute("""
            cells[me] = Cell(me % 3 == 0, u64vec2(w[me], me) << 30, uint16_t(me));
            atomicAdd(total, me);
            barrier();
            Cell other = cells[15 - me];
            w[me] = uint(other.flag) + uint((other.wide.x + other.wide.y) >> 29) + other.narrow + total;""",
                                 """struct Cell { bool flag; u64vec2 wide; uint16_t narrow; };
                                 shared Cell cells[16]; shared uint total = {};""", 16))

    def test_layouts(self):
        for layout in "std140", "std430", "scalar":
            with self.subTest(layout):
                self.assert_same(compute("""
                    Item item = items[w[1]];
                    items[3] = item;
                    items[2].m[w[2]] = item.v[w[1]].zx;
                    items[0].m[1][w[1]] = item.m[w[2]].y;
                    w[0] = items.length();""", f"""
                    struct Item {{ float a; vec3 v[2]; mat3x2 m; bool b; }};
                    layout(binding = 2, {layout}, row_major) buffer Items {{ vec3 v; Item items[]; }};"""))

    def test_device_addresses_carry(self):
        self.assert_same(compute("""
            Node node = start + w[1];
            for (uint i = 0; i < w[3]; i++, node += 1) node.v[i & 1] = node.v.w * 3;
            w[0] = uint(uint64_t(node) - uint64_t(start));""", """
            layout(buffer_reference, buffer_reference_align = 16) buffer Node { uvec4 v; };
            layout(push_constant) uniform Push { Node start; };"""))

    def test_division_at_its_edges(self):
        edges = [1, 2, 3, 7, 0xFFFF, 0x10001, 0xFFFFFF, 0x1000001, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 1]
        assembly = toy_gpu.compile_module(compute("""
            uint a = w[0], b = w[1]; uint64_t wide = pack64(uvec2(b, a));
            w[0] = a / b; w[1] = a % b; w[2] = a / 7; w[3] = a / 0x80000001u; w[4] = int(a) / -6;
            w[5] = uint(wide / b >> 8);"""))
        for a, b in random.Random(0).sample([(a, b) for a in edges for b in edges], 40):
            signed = a - (a >> 31 << 32)
            wanted = [a // b, a % b, a // 7, a // 0x80000001, int(signed / -6), (a << 32 | b) // b >> 8]
            [got] = toy_gpu.dispatch(assembly, [struct.pack("=6I", a, b, 0, 0, 0, 0)])
            self.assertEqual(struct.unpack("=6I", got), tuple(word % 2**32 for word in wanted))

    def test_operations_that_have_no_opcode(self):
        module = compute("""
            mat4 m = mat4(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[2], f[0], f[5], f[1], f[7],
                          f[3], f[6]);
            vec3 v = normalize(m[0].xyz), n = normalize(m[1].xyz);
            float whole; int power;
            vec4 all[] = {inverse(m)[0], inverse(m)[3], vec4(inverse(mat3(m))[1], determinant(m)),
                          vec4(inverse(mat2(m))[0], determinant(mat2(m)), determinant(mat3(m))),
                          vec4(refract(v, n, f[0]), refract(v.x, 1.0, f[0])),
                          vec4(faceforward(v, n, m[2].xyz), reflect(f[1], f[2])),
                          vec4(modf(f[3], whole), whole, frexp(f[7], power), power),
                          vec4(length(f[2]), distance(f[1], f[4]), normalize(f[2]), 0)};
            for (int i = 0; i < 32; i++) f[16 + i] = all[i / 4][i % 4];""")
        words = floats(0.5, 1.25, -2, -3.75, 4, 0.25, -1, 6, 2)
        got, wanted = (memoryview(struct.pack(f"={WORDS}I", *run(module, words))).cast("f")
                       for run in (simulated, lavapipe.run))
        for index, (ours, theirs) in enumerate(zip(got, wanted)):
            self.assertAlmostEqual(ours, theirs, delta=1e-3, msg=f"word {index}")

    def test_ldexp_by_a_very_negative_power_is_zero(self):
        words = padded(shader_case.word("3.0"), -1000 % 2**32)
        self.assertEqual(simulated(compute("f[0] = ldexp(f[0], int(w[1]));"), words)[0], 0)


class Assembly(unittest.TestCase):
    def accesses(self, text, stage):
        """Each as its memory, its element and its offset; `?` is one that is computed."""
        found = re.findall(r"((?:in|out)put:\S+|descriptor:\S+), (\w+), (\w+)",
                           toy_gpu.compile_module(glsl(text, stage)))
        return {" ".join([memory, *(str(int(n, 16)) if n[0] == "0" else "?" for n in numbers)])
                for memory, *numbers in found}

    def test_locations_and_components(self):
        self.assertEqual(self.accesses("""
            layout(location = 1) in mat3 m;
            layout(location = 4, component = 2) in vec2 pair;
            layout(location = 5) in dvec3 wide;
            layout(location = 2) out Block {
                float a[2]; flat f16vec2 b; layout(location = 9) vec2 c; float d;
            } o;
            void main() {
                o.a[1] = m[2].y; o.b.y = float16_t(pair.y); o.d = float(wide.z);
                gl_Position.w = 1; gl_ClipDistance[2] = gl_VertexIndex;
            }""", "vert"), {
            "input:1 0 36", "input:4 0 12", "input:5 0 16", "input:builtin42 0 0", "output:2 0 16",
            "output:4:flat 0 4", "output:10 0 0", "output:builtin0 0 12", "output:builtin3 0 8"})

    def test_vertices_and_descriptors_are_elements(self):
        self.assertEqual(self.accesses("""
            layout(vertices = 3) out;
            layout(location = 0) in vec2 given[][2];
            layout(location = 3) patch out float whole[2];
            layout(set = 2, binding = 1) uniform sampler2D maps[2][3];
            void main() {
                gl_out[gl_InvocationID].gl_Position.y = given[2][1].y;
                whole[1] = textureLod(maps[1][2], vec2(0), 0).x; gl_TessLevelOuter[1] = 2;
            }""", "tesc"), {
            "input:0 2 20", "input:builtin8 0 0", "output:builtin0 ? 4", "output:3:patch 0 16",
            "output:builtin11:patch 0 4", "descriptor:2:1 5 0"})

    def test_what_is_read_for_each_pixel_diverges(self):
        assembly = toy_gpu.compile_module(glsl("""
            layout(input_attachment_index = 0, binding = 0) uniform subpassInput under;
            layout(location = 0) out float colour;
            void main() { colour = subpassLoad(under).x; }""", "frag"))
        self.assertRegex(assembly, r"image.load v\d+, s\d+")

    def test_what_the_gpu_lacks_is_named(self):
        with self.assertRaisesRegex(support.ToolFailure, "the GPU cannot do this OpGroupNonUniformIMul\n"):
            toy_gpu.compile_module(compute("w[0] = subgroupMul(w[me]);"))


class UnprovedRules(unittest.TestCase):
    def test_no_sample_refutes_one(self):
        support.call(support.HONE, "prove", "--timeout", "0", "--no-cache",
                     support.ROOT / "src" / "backend" / "unproved.rules")


class Shape(Variant):
    """An opcode at one width, with its total meaning and no cases."""

    def __init__(self, op, width):
        self.op, self.width, self.length, self.in_domain = op, width, 1, False


class Built(hone_library.Module):
    """The module of a shader whose builder has finished."""

    def __init__(self, shader):
        self.library, self.handle, self.message = shader.library, shader.module, shader.message


def basic_opcodes():
    table = (support.ROOT / "docs" / "lowering.md").read_text().split("## The basic opcodes")[1]
    names = " ".join(re.findall(r"^\| \w+ \| `(.*)`", table, re.M)).split()
    return {name.replace("N", str(bits)) for name in names for bits in (8, 16, 32, 64)}


def instructions(module, kind):
    inst = module.entry_point(None)
    while inst := module.next(inst):
        if module.kind_of(inst) == kind:
            yield inst


def names_in(module, kind):
    module.library.hone_opcode_name.restype = ctypes.c_char_p
    return {module.opcode_name(inst).decode() for inst in instructions(module, kind)}


@unittest.skipIf(support.SANITIZED, "Python cannot load a sanitized library")
class SomeLowerings(unittest.TestCase):
    """Those that make no intrinsic can be picked in any way, and the result written and run."""

    def assert_lowered(self, module, lowerings):
        names = names_in(module, ALU)
        for phi in instructions(module, PHI) if lowerings & SCALARS else ():
            self.assertNotIn(module.type_info_of(module.type_of(phi)).kind, COMPOSITES)
        if lowerings & CALLS:
            self.assertNotIn("OpFunctionCall", names_in(module, SPIRV))
        if lowerings & OPERATIONS:
            self.assertEqual(names - basic_opcodes(), set())
        if lowerings & DIVISION:
            self.assertEqual(names & DIVISIONS, set())

    def lowered(self, spirv, lowerings, target):
        module, out = hone_library.Module(spirv), hone_library.Buffer()
        module.check(module.module_lower(lowerings, None, None, module.message))
        self.assert_lowered(module, lowerings)
        module.check(module.module_write(ctypes.byref(out), module.message))
        written = ctypes.string_at(out.data, out.size)
        module.library.hone_buffer_free(ctypes.byref(out))
        module.module_free()
        support.validate(written, target)
        return written

    def test_every_opcode_becomes_basic_ones_in_any_float_mode(self):
        ops = json.loads(support.call(support.HONE, "ops", "--json"))
        allowed = basic_opcodes() - DIVISIONS
        for modes in [], [ROUND_TO_ZERO, FLUSH_TO_ZERO]:
            shader = hone_library.Shader(hone_library.FRAGMENT)
            for mode, bits in itertools.product(modes, (16, 32, 64)):
                shader.set_mode(mode, *shader.array([bits]))
            buffer = shader.storage_buffer(0, 0, shader.numeric_type(hone_library.UINT, 64, 1))
            words = (shader.element(buffer, shader.uint(index)) for index in itertools.count())
            for op in ops:
                for width in op["widths"] or [0]:
                    Shape(op, width).build(shader, lambda: shader.load(next(words)),
                                           lambda value: shader.store(next(words), value))
            shader.check(shader.library.hone_builder_finish(shader.builder, shader.message))
            module = Built(shader)
            module.check(module.module_lower(EVERYTHING, None, None, module.message))
            left = names_in(module, ALU)
            module.module_free()
            self.assertEqual(left - allowed, set(), modes)
            self.assertEqual(allowed - left, {name for name in allowed if NEVER_LEFT.fullmatch(name)})

    def test_a_conversion_from_bfloat16_stays(self):
        """Debian's tools lack that type, so a double's declaration is made into one."""
        spirv = compute("h = float16_t(d);", "layout(binding = 2) buffer Both { double d; float16_t h; };")
        module = hone_library.Module(re.sub(rb"(?s)\x16\0\x03\0(....)\x40\0\0\0", lambda found: struct.pack(
            "=HH4sII", 0x16, 4, found[1], 16, 0), spirv))
        module.check(module.module_lower(OPERATIONS, None, None, module.message))
        self.assertIn("OpFConvert", names_in(module, SPIRV))
        module.module_free()

    def test_a_partitions_ballot_stays_whole(self):
        spirv = compute("""
            uvec2 sums = subgroupPartitionedAddNV(uvec2(w[0], me), subgroupPartitionNV(me));
            w[0] = sums.x * sums.y;""")
        self.assertIn("OpGroupNonUniformIAdd %v2uint",
                      support.disassemble(self.lowered(spirv, SCALARS, support.TARGET)))

    def check(self, seed):
        trial = Trial(seed)
        trial.job.spec = {}
        spirv = trial.compile()
        if support.attempt("spirv-val", "--target-env", trial.job.target, "-", stdin=spirv).returncode:
            raise Unusable()
        lowerings = random.Random(seed).getrandbits(9) & ~(INTERFACE | BUFFERS | LOCALS)
        written = self.lowered(spirv, lowerings, trial.job.target)
        self.assertEqual(trial.run("direct", written), trial.run("direct", spirv))

    def test_random_programs(self):
        checked = 0
        for seed in range(100, 124):
            with self.subTest(seed):
                try:
                    self.check(seed)
                    checked += 1
                except Unusable:
                    continue
        self.assertGreater(checked, 16)
