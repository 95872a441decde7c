"""Whole random shaders, of any of the three stages, with the buffers to run them on.

Each invocation owns one slot of each buffer. In a compute shader it also owns one row of shared memory, and
reads another's only between barriers. A vertex or fragment shader only reads its slots, and its digest leaves
as a colour.
"""
import random
import struct

from routes import INTERFACE

from .expressions import Variable, least_value
from .resources import CANVAS, COMBINED, IMAGES, STORED_TYPES, TAP, Resources
from .tree import Node, joined, sequence, statement
from .types import BOOL, FLOAT, INT, OTHER_WIDTHS, PAIR, UINT, Array, Matrix, Struct, Vector

SLOTS = 4
SLOT_WORDS = 32
UNIFORM_SLOT_WORDS = 80  # the layout of a uniform block spreads arrays out
WORDS = Struct("Words", (Array(UINT, 8), Vector(INT, 4), Vector(UINT, 2), PAIR, Array(PAIR, 2),
                         Array(Array(UINT, 4), 3)))
REALS = Struct("Reals", (Matrix(4, 4), Matrix(2, 2), Vector(FLOAT, 4), Array(FLOAT, 8)))
# GLSL ES 3.00 has no arrays of arrays, and wgpu no mat2 in a uniform block.
UNIFORM_WORDS = Struct("Words", (Array(UINT, 8), PAIR, Array(PAIR, 2), Vector(INT, 4)))
UNIFORM_REALS = Struct("Reals", (Matrix(4, 4), Matrix(2, 4), *REALS.parts[2:]))
SPEC_OPERATIONS = {UINT: ("K0", "K0 * 3u - 7u", "K0 << K1", "K2 ? K0 : 9u", "uint(K1) % (K0 + 1u)", "~K0"),
                   INT: ("K1", "-K1 / 2", "(K1 - 4) >> 1", "int(K2) + K1", "int(K0) ^ K1"),
                   BOOL: ("K2", "!K2", "K1 - 3 < 0", "K0 > 2u != K2")}
SIZE_ID = 3  # of the constant that a workgroup's size may be

# Bindings 2 and 3 are one buffer, seen in two ways.
BUFFERS = """layout(binding = 0, {order}_major) buffer Floats {{ Reals reals[4]; }};
layout(binding = 2) buffer Typed {{ uint digests[4]; Words words[4]; }};
layout(binding = 3) {qualifier}buffer Raw {{ uint skipped[4]; uint raw[4][32]; }};
"""
UNIFORMS = """layout(binding = 0, {order}_major) uniform Floats {{ Reals reals[4]; }};
layout(binding = 1) uniform Typed {{ Words words[4]; }};
"""

# GLSL has no words for these, so they are SPIR-V's numbers: a capability, then its execution mode.
FLOAT_MODES = {"flush to zero": (4465, 4460), "round to zero": (4468, 4463)}


def small_floats(choices, count):
    return struct.pack(f"={count}f", *choices.choices(range(-9, 10), k=count))


def points(choices):
    """The vertices of a draw: x is a pixel's centre, y the slot, and the rest small whole numbers."""
    return b"".join(struct.pack("=2f", (2 * slot + 1) / SLOTS - 1, slot) + small_floats(choices, 2)
                    for slot in range(SLOTS))


def graphics_interface(features):
    return INTERFACE + "invariant gl_Position;\nfloat height = 0.5;\n" * (features.float_mode == "invariant")


def placing(features):
    height = "height" if features.float_mode == "invariant" else "0.5"
    text = f"gl_Position = vec4(place.x, 0.0, {height}, 1.0);\ngl_PointSize = 1.0;\n"
    return text * (features.stage == "vert")


class Program(Resources):
    """`tree` is the source; `buffers` and `spec` are what to run it with."""

    def __init__(self, seed, features):
        super().__init__(random.Random(seed), features)
        self.computes = features.stage == "comp"
        self.scalars += self.pick([], [FLOAT], [FLOAT] * 4) + [FLOAT] * 2 * features.mediump
        if self.computes and not features.portable and self.chance(0.4):
            self.stored = [self.pick(*[name for name in STORED_TYPES if name.startswith("f") == is_float])
                           for is_float in (True, False)]
        elif self.computes:
            widths = [s for s in OTHER_WIDTHS if s.bits == 64 or not features.portable]
            self.scalars += self.random.sample(widths, self.pick(0, 0, 0, 1) if features.portable else 2) * 2
        self.invocations = self.pick(1, SLOTS)
        self.me = "int(place.y)" if not self.computes else \
            "0" if self.invocations == 1 else "gl_LocalInvocationIndex"
        self.has_canvas = self.computes and features.images and self.chance(0.5)
        self.has_tap = features.images and self.chance(0.5)
        self.has_unread = self.computes and self.chance(0.15)
        self.shares = self.computes and self.chance(0.2)
        self.size_is_open = self.computes and not features.portable and self.chance(0.3)
        # It is never read, since SPIRV-Cross drops its initialiser.
        self.has_zero = self.shares and not features.portable and self.chance(0.5)
        self.is_volatile = self.has_canvas and not features.portable and not features.is_watched
        self.buffers = self.make_buffers()
        self.tree = self.shader()

    def make_buffers(self):
        count = SLOTS * (SLOT_WORDS if self.computes else UNIFORM_SLOT_WORDS)
        words = [self.pick(self.random.getrandbits(32), self.random.getrandbits(32), self.random.randrange(9),
                           self.pick(0, 1, 0xFFFFFFFF, 0x80000000)) for _ in range(SLOTS + count)]
        reals, words = small_floats(self.random, count), struct.pack(f"={len(words)}I", *words)
        narrow = struct.pack("=32e", *range(32))
        return [reals, narrow, words] if self.computes else [reals, words, points(self.random)]

    def extensions(self):
        names = ["control_flow_attributes"] + ["debug_printf"] * self.features.is_watched
        names += ["null_initializer"] * self.has_zero
        names += ["shader_16bit_storage", "shader_8bit_storage"] if self.stored else \
            ["shader_explicit_arithmetic_types"] * self.computes
        modes = ""
        if self.features.float_mode in FLOAT_MODES:
            names.append("spirv_intrinsics")
            capability, mode = FLOAT_MODES[self.features.float_mode]
            modes = ('spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], '
                     f"capabilities = [{capability}], {mode}, 32);\n")
        if self.is_volatile:
            modes += "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\n"
        if self.has_subgroups:
            modes += "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
        return "".join(f"#extension GL_EXT_{name} : require\n" for name in names) + modes

    def interface(self):
        """Declares what the shader is given, and makes variables of it."""
        words, reals = (WORDS, REALS) if self.computes else (UNIFORM_WORDS, UNIFORM_REALS)
        text = "".join(s.declaration() for s in (PAIR, words, reals))
        order = "column" if self.features.portable else self.pick("row", "column")
        self.variables.append(Variable(f"words[{self.me}]", words, self.computes))
        if FLOAT in self.scalars:
            self.variables.append(Variable(f"reals[{self.me}]", reals, self.computes))
        if self.features.images:
            text += IMAGES + "volatile " * self.is_volatile + CANVAS * self.has_canvas + TAP * self.has_tap
            text += "" if self.features.portable else COMBINED + "ivec2 nudge = ivec2(-1, 2);\n"
        if self.computes:
            qualifier = "coherent " * (not self.features.portable and self.chance(0.15))
            return text + BUFFERS.format(order=order, qualifier=qualifier) + self.compute_interface()
        self.variables += [Variable("place.zw", Vector(FLOAT, 2), writable=False), Variable("own", PAIR)]
        fine = "layout(location = 1) out float fine;\n" * self.features.mediump
        return text + UNIFORMS.format(order=order) + graphics_interface(self.features) + fine + \
            "Pair own = Pair(1u, 2);\n"

    def compute_interface(self):
        size = f"local_size_x_id = {SIZE_ID}" if self.size_is_open else f"local_size_x = {self.invocations}"
        text = f"layout({size}) in;\n" + "shared uint unread[4];\n" * self.has_unread
        if self.chance(0.6):
            self.variables.append(Variable(f"raw[{self.me}]", Array(UINT, self.pick(7, SLOT_WORDS))))
        if self.shares:
            text += "shared uint tile[4][3];\n" + "shared uint zero = {};\n" * self.has_zero
            self.variables.append(Variable(f"tile[{self.me}]", Array(UINT, 3)))
        text += "layout(binding = 1) buffer Lies { uint count; } lies;\n" * self.features.is_watched
        if self.stored:
            members = " ".join(f"{name} all_{name}[2];" for name in self.stored)
            text += f"struct Narrow {{ {members} }};\n"
            text += "layout(binding = 1) buffer Stored { Narrow narrow[4]; };\n"
        return text

    def global_variables(self):
        found = []
        for spec_id, type_ in enumerate(self.pick((), (), (UINT, INT, BOOL))):
            self.spec[spec_id] = self.random.randrange(2 if type_ == BOOL else 7)
            found.append(statement(f"layout(constant_id = {spec_id}) const {type_.name} K{spec_id} = "
                                   f"{least_value(type_)};"))
        if self.spec:
            found.append(statement("uint open_count = K0;"))
        most = 1 if self.features.portable else None  # wgpu has no OpSpecConstantOp
        # Through variables, since glslang and lavapipe both get vector operations on such constants wrong.
        for type_, forms in SPEC_OPERATIONS.items() if self.spec else ():
            self.variables.append(Variable(self.name("k"), type_, writable=False))
            found.append(statement(f"{type_.name} {self.variables[-1].name} = {self.pick(*forms[:most])};"))
        for _ in range(self.random.randrange(3)):
            variable = Variable(self.name("g"), self.some_type())
            found.append(self.declare(variable, least_value(variable.type)))
        if self.chance(0.3):
            self.variables.append(Variable("table", Array(UINT, 5), writable=False))
            entries = ", ".join(self.literal(UINT, 0) for _ in range(5))
            found.append(statement(f"const uint table[5] = uint[]({entries});"))
        return found

    def prologue(self):
        text = f"tile[{self.me}] = uint[](1u, 2u, {self.me});\n" * self.shares
        for row in (0, 1) * self.has_canvas:
            text += f"imageStore(canvas, ivec2({self.me}, {row}), uvec4({row + 5}u));\n"
        text += f"imageLoad(canvas, ivec2({self.me}, 0));\n" * 2 * self.is_volatile
        text += "uvec3 size = gl_WorkGroupSize;\ndigest += size.x;\n" * self.size_is_open
        return text + "fine = 0.0;\n" * self.features.mediump

    def epilogue(self):
        if self.computes:
            return f"digests[{self.me}] = digest;\n"
        colour = "colour = vec4(digest >> 16, digest & 0xffffu, own.m0 & 0xffffu, 1.0);\n"
        return placing(self.features) + colour

    @property
    def has_subgroups(self):
        return self.computes and not self.features.portable

    def chosen_sum(self):
        """Only some invocations want it, but all must take part. It comes first, while they are together."""
        return statement(f"{{ uint sum = subgroupAdd({self.me} + 1u); if ({self.me} != 0u) digest = sum; }}")

    def main(self):
        self.result, self.weight = None, 0
        body = [self.chosen_sum()] if self.has_subgroups else []
        with self.scope():
            body += [self.declaration(0) for _ in range(self.random.randint(1, 3))]
            for _ in range(self.random.randint(2, 5)):
                body += [self.any_statement(3), *self.watches()]
                if self.shares and self.chance(0.4):
                    body.append(statement(f"barrier(); digest += tile[({self.me} + 1) % {self.invocations}]"
                                          f"[{self.random.randrange(3)}]; barrier();"))
            body += [self.observe(v) for v in self.variables if v.name[0] in "vg" and self.chance(0.85)]
        return Node(f"void main() {{\n{self.prologue()}${self.epilogue()}}}\n", sequence(body))

    def shader(self):
        for _ in range(self.random.randrange(3)):
            parts = tuple(self.some_type(self.pick(0, 0, 1)) for _ in range(self.random.randint(1, 3)))
            self.structs.append(Struct(self.name("S"), parts))
        self.common_types += self.structs
        header = f"#version 450\n{self.extensions()}{self.interface()}uint digest = 0u;\n"
        parts = [statement(s.declaration()) for s in self.structs] + self.global_variables()
        parts += [self.function() for _ in range(self.pick(0, 1, 1, 2, 3))]
        tree = Node("$$$", header, joined(parts, ""), self.main())
        if self.size_is_open:
            self.spec[SIZE_ID] = self.invocations
        return tree
