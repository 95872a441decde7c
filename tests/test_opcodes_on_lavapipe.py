"""Every opcode, at every width, is built, written as SPIR-V and run on inputs from a buffer. The results must
be the folder's, but for what Vulkan lets a driver do otherwise: see `is_compared` and `allowed_error`. The
same modules are also lowered by the example back end, and run on its simulator."""
import json
import math
import os
import random
import struct
import unittest

import support
import lavapipe
import toy_gpu
from hone_library import FLOAT, FRAGMENT, IN_DOMAIN, PRECISE, UINT, WORKGROUP_ID, Shader

# Without AVX-512, Debian's lavapipe rounds eight doubles at a time wrongly: RoundEven(1.5) is 1.
os.environ["LP_NATIVE_VECTOR_WIDTH"] = "128"

CASES = 48
SIMULATED_CASES = 6
FLOAT_CODES = {16: "e", 32: "f", 64: "d"}
FRACTION_BITS = {16: 10, 32: 23, 64: 52}
LEAST_NORMAL = {16: 2.0 ** -14, 32: 2.0 ** -126, 64: 2.0 ** -1022}
SPECIAL_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 1.5, 2.5, -2.5, math.inf, -math.inf, math.nan]

# Vulkan bounds these only through a formula, so the driver's rounding errors may add up or cancel.
COMPOUND = ("fdot", "fdph", "fsum", "flength", "fdistance", "fnormalize", "freflect", "fcross", "flrp",
            "ffma",
            "fsmoothstep", "fmod", "frem", "fradians", "fdegrees")
# Vulkan allows these a few units in the last place, or either rounding of a conversion.
INEXACT = ("fdiv", "frcp", "fsqrt", "unpack_unorm", "unpack_snorm", "f2f16", "f2fmp", "f2f32", "i2f", "u2f",
           "fquantize2f16")


def to_bits(value, bits):
    return int.from_bytes(struct.pack("<" + FLOAT_CODES[bits], value), "little")


def to_float(word, bits):
    return struct.unpack("<" + FLOAT_CODES[bits], word.to_bytes(bits // 8, "little"))[0]


def is_approximate(op):
    return "uses_libm" in op["properties"] or op["name"].startswith(COMPOUND)


def sample(op, source, bits, rng):
    if source["base"] == "bool":
        return rng.choice([0, (1 << bits) - 1])
    if source["base"] != "float":
        near_power = (1 << rng.randrange(bits + 1)) + rng.choice([-1, 0])
        small = rng.choice([rng.randrange(4), rng.randrange(-3, 36)])
        return rng.choice([small, small, near_power, -near_power, rng.getrandbits(bits)]) % (1 << bits)
    if is_approximate(op):  # Vulkan's bounds hold only for moderate values
        return to_bits(rng.choice([rng.uniform(-3, 3), rng.uniform(0, 1), rng.randrange(-2, 3)]), bits)
    scaled = rng.uniform(-1, 1) * 2.0 ** rng.randrange(-8, 15)
    return to_bits(rng.choice([rng.choice(SPECIAL_FLOATS), rng.uniform(-2, 2), scaled]), bits)


def is_compared(op, wanted, bits):
    """Without float controls a driver may flush subnormals, and may give anything for a NaN or an infinity.
    lavapipe keeps those in exact operations, so they are left out only of approximate ones."""
    value = to_float(wanted, bits)
    if 0 < abs(value) < LEAST_NORMAL[bits]:
        return False
    return math.isfinite(value) or not is_approximate(op)


def allowed_error(op, value, bits):
    unit = 2.0 ** -FRACTION_BITS[bits]
    # Vulkan's sine is good to 2^-11, and it has none of these at 64 bits, which are computed in 32.
    if "uses_libm" in op["properties"] or op["name"] in ("fradians", "fdegrees"):
        return max(abs(value), 1) * max(2.0 ** -10, 16 * unit)
    if op["name"].startswith(COMPOUND):
        return max(abs(value), 16) * 8 * unit
    is_inexact = op["name"].startswith(INEXACT) and not op["name"].startswith("f2f16_rt")
    return abs(value) * 3 * (2.0 ** -10 if op["name"] == "fquantize2f16" else unit) if is_inexact else 0


def agrees(op, got, wanted, bits):
    if got == wanted or op["result"]["base"] != "float":
        return got == wanted
    if not is_compared(op, wanted, bits):
        return True
    ours, theirs = to_float(wanted, bits), to_float(got, bits)
    if not math.isfinite(ours):
        return math.isnan(ours) and math.isnan(theirs)
    return abs(ours - theirs) <= allowed_error(op, ours, bits)  # the sign of zero is the driver's too


class Variant:
    """An opcode at one width and length, with its cases: for each source, a list of components."""

    def __init__(self, op, width, length, in_domain, rng):
        self.op, self.width, self.length, self.in_domain = op, width, length, in_domain
        self.cases = [[self.sample_source(source, rng) for source in op["sources"]] for _ in range(CASES)]
        for case in self.cases[::4]:  # equal sources, which comparisons need
            if len(case) > 1 and self.shape(op["sources"][0]) == self.shape(op["sources"][1]):
                case[1] = case[0]

    def shape(self, declared):
        return declared["base"], declared["bits"] or self.width, declared["components"] or self.length

    def sample_source(self, source, rng):
        _, bits, length = self.shape(source)
        return [sample(self.op, source, bits, rng) for _ in range(length)]

    def question(self, case, prefix=""):
        sources = " ".join(",".join(f"{word:x}" for word in source) for source in case)
        return f"{prefix}{self.op['name']}\t{self.width}\tdefault\t{sources}\n"

    def build(self, shader, take, give):
        def load(base, bits):
            word = getattr(shader, f"u2u{bits}")(take())
            return shader.bitcast(word, FLOAT) if base == "float" else word

        sources = []
        for base, bits, length in map(self.shape, self.op["sources"]):
            sources.append(shader.vector(*shader.array([load(base, bits) for _ in range(length)])))
        shader.set_flags(PRECISE | IN_DOMAIN * self.in_domain)
        result = getattr(shader, self.op["name"])(*sources)
        shader.set_flags(PRECISE)
        _, bits, length = self.shape(self.op["result"])
        for index in range(length):
            part = shader.channel(result, index)
            give(shader.b2i64(part) if bits == 1 else shader.u2u64(shader.bitcast(part, UINT)))


def variants_of(op, rng):
    """Scalars and vectors by turns; at one width also a vector that Vulkan lacks."""
    per_component = any(not source["components"] for source in op["sources"])
    widths = op["widths"] or [0]
    shapes = [(width, rng.choice([1, 2, 3, 4]))
              for width in widths] + [(rng.choice(widths), 5)] * per_component
    variants = [Variant(op, width, length if per_component else 1, False, rng) for width, length in shapes]
    if op["domain"]:
        variants += [Variant(op, width, 1, True, rng) for width in widths]
    return variants


def domain_opcodes(ops):
    """For each opcode, two more: whether its result is specified, and whether it is inside its domain."""
    text = ""
    for op in ops:
        sources = op["signature"].removeprefix(op["name"]).split(" -> ")[0]
        result = "bool1[1]" if op["result"]["components"] else "bool1"
        widths = "widths " + " ".join(map(str, op["widths"])) if op["widths"] else ""
        lets = op["meaning"].rpartition("\n= ")[0]
        for prefix, kinds in ("specified", ["unspecified"]), ("inside", op["domain"]):
            test = " && ".join(f"({op['domain'].get(kind, 'true')})" for kind in kinds)
            text += f"op {prefix}_{op['name']}{sources} -> {result} {widths} {lets} = {test}\n"
    return text


class OpcodesOnLavapipe(support.FolderTest):
    def fold(self, questions):
        lines = support.call(support.HONE, "eval", "--ops", self.folder / "domains.ops", "--batch",
                             stdin="".join(questions).encode())
        return ([int(word, 16) for word in line.split(b",")] for line in lines.splitlines())

    def keep_to_domains(self, variants):
        """Puts a case that is inside in the place of each that is not."""
        bounded = [variant for variant in variants if variant.op["domain"]]
        answers = self.fold(variant.question(case, "inside_" if variant.in_domain else "specified_")
                            for variant in bounded for case in variant.cases)
        for variant in bounded:
            verdicts = [next(answers) for _ in variant.cases]
            if variant.op["result"]["components"] or variant.length == 1:
                inside = [case for case, verdict in zip(variant.cases, verdicts) if all(verdict)]
            else:
                lanes = [[source[lane] for source in case] for case, verdict in zip(variant.cases, verdicts)
                         for lane, holds in enumerate(verdict) if holds]
                inside = [list(zip(*[lanes[(first + lane) % len(lanes)] for lane in range(variant.length)]))
                          for first in range(0, len(lanes), variant.length)]
            self.assertTrue(inside, variant.op["name"])
            variant.cases = [inside[index % len(inside)] for index in range(CASES)]

    @staticmethod
    def build(variants):
        """Word `n` of case `c`, in either buffer, is at n * CASES + c."""
        shader = Shader()
        word_type = shader.numeric_type(UINT, 64, 1)
        case = shader.channel(shader.load(shader.builtin(WORKGROUP_ID)), 0)

        def words(binding):
            buffer = shader.storage_buffer(0, binding, word_type)
            for index in range(1 << 20):
                yield shader.element(buffer, shader.iadd(case, shader.uint(index * CASES)))

        inputs, outputs = words(0), words(1)
        for variant in variants:
            variant.build(shader, lambda: shader.load(next(inputs)),
                          lambda value: shader.store(next(outputs), value))
        return shader.finish()

    def run_variants(self, variants, run):
        rows = [row for variant in variants
                for row in zip(*[[word for source in case for word in source] for case in variant.cases])]
        lengths = [variant.shape(variant.op["result"])[2] for variant in variants]
        inputs = b"".join(struct.pack(f"={CASES}Q", *row) for row in rows)
        outputs = run([inputs, bytes(8 * CASES * sum(lengths))])[1]
        columns = struct.iter_unpack(f"={CASES}Q", outputs)
        return [list(zip(*[next(columns) for _ in range(length)])) for length in lengths]

    def check(self, variants, wanted, choice):
        modules = self.build(variants)
        for module in modules:
            support.validate(module, "vulkan1.1")
        self.compare(variants, wanted, "the driver", CASES,
                     lambda buffers: lavapipe.run_buffers(modules[choice], buffers, groups=CASES))
        assembly = toy_gpu.compile_module(modules[choice])
        self.compare(variants, wanted, "the simulator", SIMULATED_CASES,
                     lambda buffers: toy_gpu.dispatch(assembly, buffers, SIMULATED_CASES))

    def compare(self, variants, wanted, device, count, run):
        for variant, results in zip(variants, self.run_variants(variants, run)):
            op, bits = variant.op, variant.shape(variant.op["result"])[1]
            for case, got, folded in zip(variant.cases[:count], results, wanted[variant]):
                if not all(agrees(op, a, b, bits) for a, b in zip(got, folded, strict=True)):
                    self.fail(f"{variant.question(case)}in_domain={variant.in_domain}: {device} gave "
                              f"{[hex(word) for word in got]}, the folder {[hex(word) for word in folded]}")

    @unittest.skipIf(support.SANITIZED, "Python cannot load a sanitized library")
    def test_every_opcode(self):
        ops = json.loads(support.call(support.HONE, "ops", "--json"))
        # A derivative needs the neighbouring pixels of a fragment shader; the test below only writes those.
        ops = [op for op in ops if "derivative" not in op["properties"]]
        (self.folder / "domains.ops").write_text(domain_opcodes(op for op in ops if op["domain"]))
        groups = [variants_of(op, random.Random(op["name"])) for op in ops]
        variants = [variant for group in groups for variant in group]
        self.keep_to_domains(variants)
        answers = self.fold(variant.question(case) for variant in variants
                            for case in variant.cases)
        wanted = {variant: [next(answers) for _ in variant.cases] for variant in variants}
        for index, group in enumerate(groups):
            with self.subTest(group[0].op["name"]):
                self.check(group, wanted, index % 2)

    @unittest.skipIf(support.SANITIZED, "Python cannot load a sanitized library")
    def test_derivatives_are_written(self):
        ops = [op for op in json.loads(support.call(support.HONE, "ops", "--json"))
               if "derivative" in op["properties"]]
        self.assertEqual(len(ops), 9)
        for op in ops:
            for bits in op["widths"]:
                with self.subTest(op["name"], bits=bits):
                    shader = Shader(FRAGMENT)
                    pair = shader.numeric_type(FLOAT, 32, 2)
                    source = getattr(shader, f"f2f{bits}")(shader.load(shader.input(0, pair)))
                    shader.store(shader.output(0, pair), shader.f2f32(getattr(shader, op["name"])(source)))
                    for module in shader.finish():
                        support.validate(module, "vulkan1.1")
                        wanted = op["spirv"][0]["name"] + " " if bits == 32 else "OpDPd"
                        self.assertIn(wanted, support.disassemble(module))
