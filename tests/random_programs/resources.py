"""Statements that use what a shader is given: memory of each kind, images, precisions and float modes.

lavapipe computes mediump in full and ignores the float modes, so a wrong fold under those would pass a run. A
statement that invites one adds the wrong constant to `forbidden` instead, and no output may hold that.
"""
import math

from spirv_rules import single

from .expressions import Variable
from .features import INEXACT_MODES
from .idioms import Idioms
from .tree import Node, sequence, statement
from .types import BOOL, FLOAT, INT, UINT, Array, Vector

IMAGES = """layout(set = 1, binding = 0) uniform texture2D first;
layout(set = 1, binding = 1) uniform texture2D second;
layout(set = 1, binding = 2) uniform sampler repeating;
layout(set = 1, binding = 3) uniform sampler clamping;
"""
CANVAS = "layout(set = 1, binding = 4, r32ui) uniform uimage2D canvas;\n"
COMBINED = "layout(set = 1, binding = 5) uniform sampler2D combined;\n"
TAP = """vec4 tap(texture2D image, sampler how, vec2 at) {
vec4 texel = textureLod(sampler2D(image, how), at, 0.0);
for (int i = 0; i < 2 && texel.x < 0.0; i++) texel = textureLod(sampler2D(image, how), at += 0.25, 0.0);
return texel;
}
"""

# Each with the type that it is converted to and from.
STORED_TYPES = {"float16_t": "float", "f16vec2": "vec2", "uint16_t": "uint", "i16vec2": "ivec2",
                "int8_t": "int", "u8vec4": "uvec4"}


class Resources(Idioms):
    def __init__(self, random, features):
        super().__init__(random, features)
        self.forbidden = set()
        self.me = "0"  # which slot of the buffers is this invocation's
        self.stored = []  # the STORED_TYPES that the buffer `narrow` has
        self.has_canvas = self.has_unread = self.has_tap = False

    def plain_idioms(self):
        features = self.features
        found = super().plain_idioms() + [self.pick(self.wide_arithmetic, self.precise, self.infinity)]
        if features.stage == "comp":
            found += [self.pick(self.atomic, self.aliased_accesses, self.aliased_accesses)]
        else:
            found.append(self.rearranged_table)
        found += [self.sample] * 4 * features.images + [self.canvas_accesses] * self.has_canvas
        found += [self.stored_accesses] * 3 * bool(self.stored) + [self.unread_store] * self.has_unread
        found += [self.precision_twins] * 3 * features.mediump
        return found + [self.tempting_fold] * 2 * bool(features.float_mode or features.mediump)

    def atomic(self, _):
        kind = self.pick("Add", "Xor", "Max", "Exchange")
        return not self.features.portable and statement(f"digest += atomic{kind}(raw[{self.me}]$, $);",
                                                        self.index(8), self.value(UINT, 1))

    def wide_arithmetic(self, _):
        template = self.pick("digest += uaddCarry($, $, $);", "digest += usubBorrow($, $, $);",
                             "umulExtended($, $, digest, $);")
        whole = [v.name for v in self.variables if v.type == UINT and v.writable]
        return not self.features.portable and statement(template, self.value(UINT, 1), self.value(UINT, 1),
                                                        self.pick("digest", *whole))

    def precise(self, _):
        return not self.features.portable and self.features.float_mode not in INEXACT_MODES and statement(
            "{ precise float p = $; digest += p == 0.0 ? 0u : floatBitsToUint(p); }", self.rounded(3))

    def infinity(self, _):
        return self.chance(0.3) and statement(
            "{ uint bits = 0x7f800000u; float best = uintBitsToFloat(bits), next = $;\n"
            "digest += uint(int(next < best ? next : best)); }", self.value(FLOAT, 0))

    def aliased_accesses(self, _):
        """A run of loads and stores that name a few neighbouring words in different ways."""
        first = 8 + self.random.randrange(3)  # where Words has its ivec4

        def word():
            at = first + self.random.randrange(2)
            return self.pick(f"raw[{self.me}][{at}]", f"words[{self.me}].m1[{at - 8}]",
                             f"raw[{self.me}][{first} + (digest & 1u)]")

        return sequence([self.pick(
            lambda: statement(f"{word()} = int($ & 0xffffu);", self.value(UINT, 0)),
            lambda: statement(f"words[{self.me}].m1 += ivec4(1, 2, 3, 4);"),
            *[lambda: statement(f"digest = digest * 31u + uint({word()});")] * 2,
            lambda: statement(f"{word()}++;"))() for _ in range(self.random.randint(3, 5))])

    def rearranged_table(self, _):
        """A local table of members of the uniform block's elements, which may or may not be in order."""
        block = next(v.type for v in self.variables if v.name.startswith("words"))
        member = self.random.randrange(len(block.parts))
        rows = self.pick((0, 1, 2, 3), (0, 1, 2), (0, 1), (0, 2, 1), (1, 2))
        if isinstance(block.parts[member], Array):
            return None
        table = Variable(self.name("c"), Array(block.parts[member], len(rows)))
        cells = ", ".join(f"words[{row}].m{member}" for row in rows)
        row = Variable(self.name("c"), block.parts[member])
        return statement(f"{{\n{table.type.name} {table.name} = {table.type.name}({cells});\n"
                         f"{row.type.name} {row.name} = {table.name}[$ % {len(rows)}u];\n$}}",
                         self.value(UINT, 0), self.observe(row))

    def unread_store(self, _):
        return statement(f"unread[{self.me}] = $;", self.value(UINT, 1))

    def stored_accesses(self, _):
        """Types that may only be loaded, stored and converted, in flow that invites a phi or a constant."""
        name = self.pick(*self.stored)
        wide, i = STORED_TYPES[name], self.name("i")

        def element():
            return f"narrow[{self.me}].all_{name}[{self.pick(0, 0, 1)}]"

        def store():
            converted = f"{{ uint whole = $ & 63u; {element()} = {name}({wide}(whole)); }}"
            return statement(self.pick(converted, converted, f"digest += $; {element()} = {element()};"),
                             self.pick(self.value(UINT, 0), self.literal(UINT, 0)))

        flow = self.pick(
            store, lambda: "",
            lambda: statement("if ($) {\n$} else {\n$}", self.value(BOOL, 1), store(), store()),
            lambda: statement(f"for (uint {i} = 0u; {i} < 3u; {i}++) {{\n$if ($) break;\n}}", store(),
                              self.value(BOOL, 1)))
        return sequence([store(), flow(), statement(f"digest = digest * 31u + uint({wide}({element()}));")])

    def sample(self, _):
        """The points are texels' centres. Flow is uniform in each quad, since a quad holds one point."""
        image = self.pick("first", "first", "second")
        sampler = self.pick("repeating", "repeating", "clamping")
        both = self.pick(f"sampler2D({image}, {sampler})", *["combined"] * (not self.features.portable))
        centre = "(vec2($ & 7) + 0.5) * 0.25"
        forms = [f"texelFetch({both}, $ & 3, 0)", f"textureLod({both}, {centre}, 0.0)",
                 f"vec4(textureSize({both}, 0), $ & 7)"]
        forms += [f"texture({both}, {centre})"] * 2 * (self.features.stage == "frag")
        forms += [f"tap({image}, {sampler}, {centre})"] * 2 * self.has_tap
        if not self.features.portable:
            forms.append(f"textureGatherOffset({both}, vec2($ & 7) * 0.25, nudge)")
        self.weight += 15
        return self.declare(Variable(self.name("v"), Vector(FLOAT, 4)),
                            Node(self.pick(*forms), self.value(Vector(INT, 2), 0)))

    def canvas_accesses(self, _):
        def access():
            at = f"ivec2({self.me}, {self.pick(0, 0, 1, 'digest & 1u')})"
            if self.chance(0.4):
                return statement(f"imageStore(canvas, {at}, uvec4($));", self.value(UINT, 0))
            return statement(f"digest = digest * 31u + imageLoad(canvas, {at}).x;")

        self.weight += 15
        return sequence([access() for _ in range(3)])

    def precision_twins(self, _):
        """The same thing in mediump and in highp. Nothing relaxed ever reaches the output `fine`."""
        form = self.pick("{0} * {0}", "{0} + 3.0", "abs({0} - 2.0) * {0}", "floor({0} * 0.5)", "{0}",
                         "{0}_table[int(place.y) & 1]")
        source = self.pick("place.z", "place.w", "place.z - place.w")
        lines = [f"{precision} float {name} = {source}, {name}_table[2] = float[](3.0, 5.0);\n"
                 for precision, name in (("mediump", "low"), ("highp", "high"))]
        uses = [f"digest += uint(int({form.format('low')}));\n", f"fine += {form.format('high')};\n"]
        self.random.shuffle(uses)
        return statement("{\n" + "".join(lines + uses) + "}")

    def tempting_fold(self, _):
        """A value that is compared with a whole number, which its rounding is too small to matter to."""
        mode, a, b = self.features.float_mode, *(single(self.random.uniform(1.1, 1.35)) for _ in range(2))
        if mode == "round to zero":
            if single(a * b) <= a * b:
                return None
            text, wrong = f"float a = {a!r}, value = a * {b!r};", a * b
        elif mode == "flush to zero":
            a, bits = single(a * 1e-20), self.random.randrange(1, 1024)
            text, wrong = self.pick(
                (f"float a = {a!r}, value = a * a;", a * a),
                (f"uint a = {bits}u; float value = unpackHalf2x16(a).x;", bits * 2.0 ** -24))
        elif mode == "invariant":
            name = self.pick("sin", "cos", "exp", "log")
            text = f"float a = {a!r}, value = {name}(a); if (value < place.z) height *= 0.5;"
            wrong = getattr(math, name)(a)
        else:
            text = "mediump float a = fract(place.z), value = a * 320.0 * 320.0;"
            wrong = 320.0 * 320.0  # is past a half's range, though no step of the shader's is
        self.forbidden.add(single(wrong))
        return statement(f"{{ {text} digest += uint(value < float(digest & 3u)); }}")
