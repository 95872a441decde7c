"""The example programs, and what they make."""
import math
import struct

import support
import lavapipe

SHADER = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint count; int picks[3]; vec4 v; float results[4]; uint total; } data;
void main() {
    uint a = 0, b = 1;
    for (uint i = 0; i < data.count; i++) {
        if (i == 2) continue;
        uint sum = a + b; a = b; b = sum;
        switch (data.picks[i & 1]) {
        case 1: b -= 3u;
        case 2: a += 5u; break;
        case 7: b ^= a; break;
        default: if (!(b < 1000u)) return;
        }
    }
    data.total = a * 65536u + b;
    vec4 v = data.v;
    data.results[0] = dot(v, v.wzyx) / v.y;
    data.results[1] = (v * 2.0 - 1.0)[data.picks[2]];
    data.results[2] = mix(sin(v.x), cos(v.y), 0.25);
    data.results[3] = normalize(v.xyz).z;
}
"""
FIRST_RESULT, TOTAL = 8, 12


def as_float(word):
    return struct.unpack("=f", struct.pack("=I", word))[0]


def as_word(value):
    return struct.unpack("=I", struct.pack("=f", value))[0]


def on_floats(function):
    return lambda *words: as_word(function(*map(as_float, words)))


INSTRUCTIONS = {
    "mov": lambda a: a, "iadd": lambda a, b: a + b, "ineg": lambda a: -a, "imul": lambda a, b: a * b,
    "iand": lambda a, b: a & b, "ior": lambda a, b: a | b, "ixor": lambda a, b: a ^ b, "ishl": lambda a,
    b: a << b % 32,
    "ieq": lambda a, b: a == b, "ine": lambda a, b: a != b, "ult": lambda a, b: a < b, "uge": lambda a,
    b: a >= b,
    "bcsel": lambda test, a, b: a if test else b,
    "fadd": on_floats(lambda a, b: a + b), "fmul": on_floats(lambda a, b: a * b),
    "fneg": on_floats(lambda a: -a),
    "ffma": on_floats(lambda a, b, c: a * b + c), "frcp": on_floats(lambda a: 1 / a),
    "frsq": on_floats(lambda a: a ** -0.5), "sin_turns": on_floats(lambda a: math.sin(a * math.tau)),
}


def emulate(assembly, words):
    """Runs the made-up GPU's code on one buffer."""
    lines = [line.replace(",", " ").split() for line in assembly.splitlines()]
    labels = {line[0][:-1]: index for index, line in enumerate(lines) if line[0].endswith(":")}
    registers, words, at = {}, list(words), 0

    def value(operand):
        return int(operand, 16) if operand.startswith("0x") else registers[operand]

    while lines[at] != ["halt"]:
        name, *operands = lines[at]
        at += 1
        if name == "jump" or name == "jump_if":
            at = labels[operands[0]] if all(map(value, operands[1:])) else at
        elif name == "load":
            registers[operands[3]] = words[sum(map(value, operands[1:3])) // 4]
        elif name == "store":
            words[sum(map(value, operands[1:3])) // 4] = value(operands[3])
        elif operands:
            registers[operands[0]] = INSTRUCTIONS[name](*map(value, operands[1:])) & 0xFFFFFFFF
    return words


class Examples(support.FolderTest):
    def test_built_shader_runs(self):
        def steps(n):
            return 0 if n <= 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)

        module = support.call(support.BUILD / "example_build_shader")
        support.validate(module, "vulkan1.1")
        self.assertEqual(lavapipe.run(module, range(128), groups=2), [steps(n) for n in range(128)])
        self.assertNotIn("OpUDiv", support.disassemble(module))

    def back_end(self, module):
        (self.folder / "in.spv").write_bytes(module)
        return support.attempt(support.BUILD / "example_back_end", self.folder / "in.spv")

    def test_back_end_computes_what_lavapipe_does(self):
        module = support.compile_text(SHADER)
        done = self.back_end(module)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(b"sin_turns", done.stdout)
        for start in [0, 0, 0, 0], [9, 1, 7, 1], [12, 2, 0, 2], [40, 0, 0, 3]:
            words = start + [as_word(x) for x in (0.5, 1.25, -2, 3)] + [0] * 5
            got, wanted = emulate(done.stdout.decode(), words), lavapipe.run(module, words)
            self.assertEqual(got[TOTAL], wanted[TOTAL])
            for index in range(FIRST_RESULT, TOTAL):
                self.assertAlmostEqual(as_float(got[index]), as_float(wanted[index]), places=3)

    def test_back_end_names_what_it_lacks(self):
        done = self.back_end(support.compile_text(SHADER.replace("sin(", "atan(")))
        self.assertEqual((done.returncode, done.stderr), (1, b"back_end: the GPU cannot do this fatan\n"))
