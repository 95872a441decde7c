"""The Bifrost target leaves nothing that the GPU lacks, and the lowered shader computes the same."""
import random
import re
import struct
import unittest

import lavapipe
from support import HONE, call, compile_text, disassemble, optimize, validate

TARGET = ("--target", "bifrost")
INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [f"float{bits}_t" for bits in (16, 32, 64)]
NARROW_OPCODES = r"\b(?:[fiu](?:lt|ge)u?|[fi]eq|fequ|ine|fne[uo]|fisnan|fisinf|bcsel|ball\d|bany\d|ineg)\b"

BOOLEANS = """
    float x = float(r[0]), y = float(r[1]);
    int i = int(n[0]), j = int(n[1]);
    bool seen = i < j;
    for (int k = 0; k < (j & 7); k++)
        seen = seen != (k * i > 5);
    if (x < y && uint(i) >= uint(j))
        seen = !seen;
    bvec3 less = lessThan(vec3(x, y, 1.0), vec3(y, 0.5, x));
    o[0] = float(seen);
    o[1] = float(all(less)) + 2.0 * float(any(not(less)));
    o[2] = mix(vec3(x), vec3(y), less.zxy).y + float(less[j & 1]);
    o[3] = isnan(x / y) || isinf(x / y) ? 1.0 : float(-i);
    o[4] = (x == y) == (i != j) ? 3.0 : 4.0;
"""


def shader(body):
    return compile_text("""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Whole { int64_t n[]; };
        layout(binding = 1) buffer Real { double r[]; };
        layout(binding = 2) buffer Out { double o[]; };
        void main() { %s }""" % body)


def run(module, integers, reals, count):
    inputs = [struct.pack(f"={len(integers)}q", *integers), struct.pack(f"={len(reals)}d", *reals)]
    return struct.unpack(f"={count}d", lavapipe.run_buffers(module, [*inputs, bytes(8 * count)])[2])


def unsupported(module):
    """Read from the SPIR-V, which spells conversions and transcendentals just as the lowered IR does."""
    text = disassemble(module)
    widths = dict(re.findall(r"(%\w+) = OpType(?:Int|Float) (\d+)", text))
    types = re.findall(r"(%\w+) = Op\w+ (%\w+)", text)
    width = {value: int(widths[kind]) for value, kind in types if kind in widths}
    found = re.findall("OpSNegate", text)
    for result, op, source in re.findall(r"(%\w+) = Op(\w*Convert\w*) %\w+ (%\w+)", text):
        steps = (1,) if op.startswith("Convert") else (0.5, 2)
        if width[result] / width[source] not in steps:
            found.append(f"{op} from {width[source]} to {width[result]}")
    transcendentals = re.findall(r"(%\w+) = OpExtInst %\w+ %\w+ (Sin|Cos|Exp2|Log2) ", text)
    return found + [op for result, op in transcendentals if width[result] == 16]


def single(value):
    """An integer rounded once to 24 bits, ties to even."""
    shift = max(abs(value).bit_length() - 24, 0)
    kept, rest = divmod(value, 1 << shift)
    return float((kept + (2 * rest > 1 << shift or (2 * rest == 1 << shift and kept & 1))) << shift)


class Bifrost(unittest.TestCase):
    def lowered(self, module):
        self.assertTrue(unsupported(module))
        output = optimize(module, *TARGET)
        validate(output)
        self.assertEqual(unsupported(output), [])
        return output

    def test_every_conversion_goes_a_step_at_a_time(self):
        pairs = [(source, result) for source in INTEGERS + FLOATS for result in INTEGERS + FLOATS]
        buffer = dict.fromkeys(INTEGERS, "n") | dict.fromkeys(FLOATS, "r")
        module = shader("".join(f"o[{i}] = double({result}({source}({buffer[source]}[{i}])));"
                                for i, (source, result) in enumerate(pairs)))
        output = self.lowered(module)
        pick = random.Random(1)
        for _ in range(8):
            # Small enough to be exact and in range everywhere; only signed types see a negative value.
            signs = [1 if "u" in source + result else pick.choice((1, -1)) for source, result in pairs]
            inputs = ([sign * pick.randrange(128) for sign in signs],
                      [sign * pick.randrange(508) / 4 for sign in signs])
            self.assertEqual(run(output, *inputs, len(pairs)), run(module, *inputs, len(pairs)))

    def test_conversions_from_64_bits_round_once(self):
        module = shader("o[0] = float(n[0]); o[1] = float(uint64_t(n[1])); o[2] = float16_t(r[0]);")
        output = self.lowered(module)
        just_past_a_tie = (1 << 60) + (1 << 36) + 1
        for n in just_past_a_tie, just_past_a_tie - 1, just_past_a_tie + (1 << 37) - 2, 12345:
            self.assertEqual(run(output, [-n, n], [0], 3)[:2], (single(-n), single(n)))
        # A single would round this up to a tie between two halves, and the tie would go up too.
        below_next = run(output, [0, 0], [1 + 2 ** -11 + 2 ** -10 - 2 ** -40], 3)[2]
        self.assertEqual(below_next, 1 + 2 ** -10)

    def test_half_transcendentals_go_through_singles(self):
        module = shader("".join(f"o[{i}] = {name}(float16_t(r[0]));"
                                for i, name in enumerate(("sin", "cos", "exp2", "log2"))))
        output = self.lowered(module)
        for x in 0.25, 1.0, 1.5:
            for after, before in zip(run(output, [0], [x], 4), run(module, [0], [x], 4)):
                self.assertAlmostEqual(after, before, delta=2 ** -7)  # Vulkan's precision for a half's sine

    def test_booleans_become_32_bits_wide(self):
        module = shader(BOOLEANS)
        self.assertRegex(call(HONE, "print", "-O", "-", stdin=module).decode(), NARROW_OPCODES)
        text = call(HONE, "print", "-O", *TARGET, "-", stdin=module).decode()
        self.assertEqual(re.findall(NARROW_OPCODES, text), [])
        output = self.lowered(module)
        self.assertNotRegex(disassemble(output), r"OpLogical|Op(Phi|CompositeExtract|VectorShuffle) %\w*bool")
        pick = random.Random(2)
        for _ in range(24):
            inputs = pick.choices(range(-4, 8), k=2), pick.choices((0.0, 0.25, 2.0, -3.0), k=2)
            self.assertEqual(run(output, *inputs, 5), run(module, *inputs, 5))
