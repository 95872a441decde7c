"""Random statements, functions and whole shaders.

Each invocation owns one slot of each buffer and one row of shared memory, and reads another's row only
between barriers. Every loop has a counter that nothing else writes, and every variable starts with a value.
What a program computes is folded into `digest`, which it stores last.
"""
import random
import struct
from contextlib import contextmanager

from .expressions import Expressions, Function, Variable, least_value
from .tree import Node, joined, sequence, statement
from .types import BOOL, FLOAT, INT, OTHER_WIDTHS, UINT, Array, Matrix, Scalar, Struct, Vector, shaped

MOST_INVOCATIONS = 4
SLOT_WORDS = 32
PAIR = Struct("Pair", (UINT, INT))
WORDS = Struct("Words", (Array(UINT, 8), Vector(INT, 4), Vector(UINT, 2), PAIR, Array(PAIR, 2),
                         Array(Array(UINT, 4), 3)))
REALS = Struct("Reals", (Matrix(4, 4), Matrix(2, 2), Vector(FLOAT, 4), Array(FLOAT, 8)))
SPEC_OPERATIONS = {UINT: ("K0", "K0 * 3u - 7u", "K0 << K1", "K2 ? K0 : 9u", "uint(K1) % (K0 + 1u)", "~K0"),
                   INT: ("K1", "-K1 / 2", "(K1 - 4) >> 1", "int(K2) + K1", "int(K0) ^ K1"),
                   BOOL: ("K2", "!K2", "K1 - 3 < 0", "K0 > 2u != K2")}

# Bindings 1 and 2 are one buffer, seen in two ways.
HEADER = """#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = {invocations}) in;
{structs}layout(binding = 0, {order}_major) buffer Floats {{ Reals reals[4]; }};
layout(binding = 1) buffer Typed {{ uint digests[4]; Words words[4]; }};
layout(binding = 2) buffer Raw {{ uint skipped[4]; uint raw[4][32]; }};
uint digest = 0u;
"""


class Program(Expressions):
    """`tree` is the source; `buffers` and `spec` are what to run it with."""

    def __init__(self, seed):
        super().__init__(random.Random(seed), [UINT, UINT, INT, BOOL])
        self.scalars += self.pick([], [FLOAT], [FLOAT] * 4)
        self.scalars += self.random.sample(OTHER_WIDTHS, self.pick(0, 0, 1, 2)) * 2
        self.invocations = self.pick(1, MOST_INVOCATIONS)
        self.me = "0" if self.invocations == 1 else "gl_LocalInvocationIndex"
        self.names = 0
        self.structs, self.common_types, self.exits = [], [], []
        self.result = None
        self.spec = {}
        self.buffers = self.make_buffers()
        self.tree = self.shader()

    def make_buffers(self):
        count = MOST_INVOCATIONS * SLOT_WORDS
        reals = [self.random.randint(-9, 9) for _ in range(count)]
        words = [self.pick(self.random.getrandbits(32), self.random.getrandbits(32), self.random.randrange(9),
                           self.pick(0, 1, 0xFFFFFFFF, 0x80000000)) for _ in range(MOST_INVOCATIONS + count)]
        return [struct.pack(f"={count}f", *reals), struct.pack(f"={len(words)}I", *words)]

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def some_type(self, depth=2):
        if self.common_types and self.chance(0.35):
            return self.pick(*self.common_types)
        form = self.random.randrange(12 if depth else 9)
        if form < 8 or form == 8 and FLOAT not in self.scalars:
            return shaped(self.pick(*self.scalars), self.pick(1, 1, 1, 1, 1, 2, 3, 4))
        if form == 8:
            return Matrix(self.pick(2, 2, 3, 4), self.pick(2, 2, 3, 4))
        if form < 11:
            return Array(shaped(self.pick(*self.scalars), self.pick(1, 1, 2)), self.pick(1, 2, 3, 4))
        return self.pick(PAIR, Array(PAIR, 2), Array(Array(UINT, 2), 2), *self.structs)

    @contextmanager
    def scope(self, *variables, exits=(), trips=1):
        saved = self.variables, self.exits, self.trips
        self.variables = [*self.variables, *variables]
        self.exits = [*self.exits, *exits]
        self.trips *= trips
        self.most_trips = max(self.most_trips, self.trips)
        yield
        self.variables, self.exits, self.trips = saved
        self.recent = []

    def observe(self, variable):
        leaf = variable.type
        while leaf.parts and not isinstance(leaf, Vector):
            leaf = self.pick(*leaf.parts)
        part = self.select(variable.name, variable.type, leaf)
        if leaf.scalar.kind == "float":
            part = Node(f"{shaped(INT, leaf.count).name}($)", part)
        elif leaf.scalar.bits == 64:
            part = Node(f"($ >> {self.pick(0, 16, 32)})", part)
        if leaf.count == 1:
            return statement("digest = digest * 31u + uint($);", part)
        lanes = self.random.sample("xyzw"[:leaf.count], self.random.randint(1, leaf.count))
        total = " + ".join(f"seen.{lane} * {weight}u" for lane, weight in zip(lanes, (1, 7, 57, 401)))
        name = Vector(UINT, leaf.count).name
        return statement(f"{{ {name} seen = {name}($); digest = digest * 31u + {total}; }}", part)

    def statements(self, depth, count):
        known = len(self.variables)
        found = [self.any_statement(depth) for _ in range(count)]
        return found + [self.observe(v) for v in self.variables[known:] if self.chance(0.8)]

    def block(self, depth, exit_chance=0.0):
        with self.scope():
            found = self.statements(depth, self.pick(0, 1, 1, 1, 2, 2, 3))
            if self.exits and self.chance(exit_chance):
                found.append(statement("$", self.exit()))
        return sequence(found)

    def exit(self):
        word = self.pick(*self.exits)
        if word == "return" and self.result:
            return Node("return $;", self.value(self.result, 1))
        return f"{word};"

    def any_statement(self, depth):
        self.weight += 2
        forms = [self.declaration] * 3 + [self.assignment] * 6
        forms += [self.call_statement] * 3 + [self.early_exit, self.special, self.aliased_accesses]
        if depth > 0 and self.weight < self.MOST_WEIGHT:
            forms += [self.branch] * 5 + [self.loop] * 4 + [self.switch] * 2 + [self.cheap_branches] * 2
        return self.pick(*forms)(depth - 1) or self.assignment(depth)

    def declaration(self, _):
        variable = Variable(self.name("v"), self.some_type())
        initial = self.value(variable.type, self.pick(0, 0, 1, 2))
        self.variables.append(variable)
        return statement(f"{variable.type.name} {variable.name} = $;", initial)

    def assignment(self, _):
        writable = [v for v in self.variables if v.writable]
        variable = self.pick(*writable, *writable[-4:] * 2)
        type_ = variable.type
        while type_.parts and (type_ in (WORDS, REALS) or getattr(type_, "count", 0) > 4 or self.chance(0.6)):
            type_ = self.pick(*type_.parts)
        target = self.select(variable.name, variable.type, type_)
        if isinstance(type_, Vector) and self.chance(0.4):
            lanes = self.random.sample("xyzw"[:type_.count], self.random.randint(2, type_.count))
            target, type_ = Node("$." + "".join(lanes), target), Vector(type_.scalar, len(lanes))
        wraps = isinstance(type_, (Scalar, Vector)) and type_.scalar.kind in ("int", "uint")
        operator = self.pick("=", "=", "+=", "^=", "-=") if wraps else "="
        return statement(f"$ {operator} $;", target, self.value(type_, self.pick(0, 1, 2, 2, 3)))

    def call_statement(self, _):
        function = self.functions and self.pick(*self.functions)
        call = function and self.call(function)
        if not call or not function.result:
            return call and statement("$;", call)
        self.variables.append(Variable(self.name("v"), function.result))
        return statement(f"{function.result.name} {self.variables[-1].name} = $;", call)

    def early_exit(self, _):
        return self.exits and statement("if ($) $", self.value(BOOL, 1), self.exit())

    def special(self, _):
        form = self.random.randrange(4)
        if form == 0:
            atomic = self.pick("Add", "Xor", "Max", "Exchange")
            return statement(f"digest += atomic{atomic}(raw[{self.me}]$, $);", self.index(8),
                             self.value(UINT, 1))
        if form == 1:
            template = self.pick("digest += uaddCarry($, $, $);", "digest += usubBorrow($, $, $);",
                                 "umulExtended($, $, digest, $);")
            whole = [v.name for v in self.variables if v.type == UINT and v.writable]
            return statement(template, self.value(UINT, 1), self.value(UINT, 1), self.pick("digest", *whole))
        return statement("{ precise float p = $; digest += p == 0.0 ? 0u : floatBitsToUint(p); }",
                         self.rounded(3))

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

    def cheap_branches(self, depth):
        """Nested ifs on values that are at hand, which an optimiser may flatten or join."""
        a, b = Variable(self.name("v"), UINT), Variable(self.name("v"), UINT)
        starts = self.value(UINT, 1), self.value(UINT, 1)
        self.variables += [a, b]

        def test():
            return f"({self.pick(a, b).name} & {1 << self.random.randrange(3)}u) {self.pick('==', '!=')} 0u"

        def step():
            return statement(self.pick("", f"{a.name} += {b.name};", f"{b.name} ^= 5u;", f"{a.name} = 3u;"))

        inner = self.block(depth, 0.25) if self.chance(0.6) else ""
        otherwise = Node(" else {\n$}", step()) if self.chance(0.3) else ""
        return statement(f"uint {a.name} = $, {b.name} = $;\nif ({test()}) {{\n$if ({test()}) {{\n$$}}\n}}$",
                         *starts, step(), step(), inner, otherwise)

    def branch(self, depth):
        hint = self.pick("", "", "", "", "[[flatten]] ", "[[dont_flatten]] ")
        condition, taken = self.value(BOOL, self.pick(0, 1, 1, 2)), self.block(depth, 0.25)
        if self.chance(0.5):
            return statement(hint + "if ($) {\n$}", condition, taken)
        return statement(hint + "if ($) {\n$} else {\n$}", condition, taken, self.block(depth, 0.2))

    def loop(self, depth):
        if self.trips * 6 > self.MOST_TRIPS:
            return None
        i, n, step = self.name("i"), self.pick(0, 1, 1, 2, 3, 4, 5), self.pick(1, 1, 2, 3)
        counter = self.pick(INT, UINT)
        kind, hint = counter.name, self.pick("", "", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] ")
        bound = self.pick(f"{kind}({n})", f"{kind}({n})", Node(f"{kind}($ & 3u)", self.value(UINT, 0)),
                          f"{kind}(K0 & 3u)" if self.spec else f"{kind}(2)")
        with self.scope(Variable(i, counter, writable=False), exits=("break", "continue") * 2, trips=6):
            test, extra = self.value(BOOL, 1), self.value(UINT, 2)
            body = self.block(depth, 0.12)
        start = f"{kind} {i} = 0"
        return statement(*self.pick(
            *[(f"{hint}for ({start}; {i} {self.pick('<', '<=')} $; {i} += {step}) {{\n$}}", bound, body)] * 4,
            (f"{hint}for ({kind} {i} = $; {i} {self.pick('>', '!=')} 0; {i}--) {{\n$}}", bound, body),
            (f"{hint}for ({kind} {i} = {kind}(0x7ffffffeu); {i} != {kind}({0x7ffffffe + n:#x}u); {i}++) "
             "{\n$}", body),
            (f"{hint}for ({start}; {i} < $ && $; {i}++) {{\n$}}", bound, test, body),
            (f"{hint}for ({start}; {i} < $; {i}++, digest += $) {{\n$}}", bound, extra, body),
            (f"{start};\n{hint}while ({i}++ < $) {{\n$}}", bound, body),
            (f"{start};\n{hint}do {{\n$}} while (++{i} < $);\ndigest += uint({i});", body, bound),
            (f"{start};\n{hint}do {{\n$}} while (false);", body),
            (f"{start};\n{hint}while (true) {{\nif (++{i} > $) break;\n$}}\ndigest ^= uint({i});", bound,
             body)))

    def switch(self, depth):
        labels = [f"case {n}u" for n in self.random.sample(range(5), self.random.randint(0, 4))]
        if not labels or self.chance(0.7):
            labels.insert(self.random.randint(0, len(labels)), "default")
        selector, endings = self.value(UINT, 1), ("", " break;", " break;")
        with self.scope(exits=("break",)):
            cases = [statement(f"{label}:") if label != labels[-1] and self.chance(0.15) else
                     statement(f"{label}: {{\n$}}{self.pick(*endings)}", self.block(depth, 0.2))
                     for label in labels]
        return statement("switch ($ % 5u) {\n$}", selector, joined(cases, ""))

    def function(self):
        self.result = self.some_type() if self.chance(0.75) else None
        self.weight, self.most_trips = self.MOST_WEIGHT * 3 // 4, 1
        started = self.weight
        parameters = [(self.pick("in", "in", "inout", "inout", "out"), self.some_type())
                      for _ in range(self.random.randrange(4))]
        variables = [Variable(self.name("p"), type_) for _, type_ in parameters]
        pairs = [(qualifier, variable) for (qualifier, _), variable in zip(parameters, variables)]
        signature = ", ".join(f"{qualifier} {v.type.name} {v.name}" for qualifier, v in pairs)
        prologue = "".join(f"{v.name} = {least_value(v.type)};\n" for how, v in pairs if how == "out")
        with self.scope(*variables, exits=("return",)):
            body = sequence(self.statements(2, self.random.randint(0, 3)))
            last = Node("return $;\n", self.value(self.result, 2)) if self.result else ""
        function = Function(self.name("f"), self.result, parameters, self.weight - started, self.most_trips)
        self.functions.append(function)
        self.common_types += [type_ for _, type_ in parameters]
        result = self.result.name if self.result else "void"
        return statement(f"{result} {function.name}({signature}) {{\n{prologue}$$}}", body, last)

    def global_variables(self):
        found = []
        for spec_id, type_ in enumerate(self.pick((), (), (UINT, INT, BOOL))):
            self.spec[spec_id] = self.random.randrange(2 if type_ == BOOL else 7)
            found.append(statement(f"layout(constant_id = {spec_id}) const {type_.name} K{spec_id} = "
                                   f"{least_value(type_)};"))
        # Through variables, since glslang and lavapipe both get vector operations on such constants wrong.
        for type_, forms in SPEC_OPERATIONS.items() if self.spec else ():
            self.variables.append(Variable(self.name("k"), type_, writable=False))
            found.append(statement(f"{type_.name} {self.variables[-1].name} = {self.pick(*forms)};"))
        for _ in range(self.random.randrange(3)):
            variable = Variable(self.name("g"), self.some_type())
            self.variables.append(variable)
            found.append(statement(f"{variable.type.name} {variable.name} = {least_value(variable.type)};"))
        if self.chance(0.3):
            self.variables.append(Variable("table", Array(UINT, 5), writable=False))
            entries = ", ".join(self.literal(UINT, 0) for _ in range(5))
            found.append(statement(f"const uint table[5] = uint[]({entries});"))
        return found

    def main(self, shares):
        self.result, self.weight = None, 0
        body = []
        with self.scope():
            body += [self.declaration(0) for _ in range(self.random.randint(1, 4))]
            for _ in range(self.random.randint(2, 5)):
                body.append(self.any_statement(3))
                if shares and self.chance(0.4):
                    body.append(statement(f"barrier(); digest += tile[({self.me} + 1) % {self.invocations}]"
                                          f"[{self.random.randrange(3)}]; barrier();"))
            body += [self.observe(v) for v in self.variables if v.name[0] in "vg" and self.chance(0.85)]
        prologue = f"tile[{self.me}] = uint[](1u, 2u, {self.me});\n" if shares else ""
        return Node(f"void main() {{\n{prologue}$digests[{self.me}] = digest;\n}}\n", sequence(body))

    def shader(self):
        for _ in range(self.random.randrange(3)):
            parts = tuple(self.some_type(self.pick(0, 0, 1)) for _ in range(self.random.randint(1, 3)))
            self.structs.append(Struct(self.name("S"), parts))
        self.common_types += self.structs
        header = HEADER.format(invocations=self.invocations, order=self.pick("row", "column"),
                               structs="".join(s.declaration() for s in (PAIR, WORDS, REALS)))
        parts = [statement(s.declaration()) for s in self.structs]
        self.variables.append(Variable(f"words[{self.me}]", WORDS))
        if self.chance(0.6):
            self.variables.append(Variable(f"raw[{self.me}]", Array(UINT, self.pick(8, SLOT_WORDS))))
        if FLOAT in self.scalars:
            self.variables.append(Variable(f"reals[{self.me}]", REALS))
        shares = self.chance(0.2)
        if shares:
            parts.append(statement("shared uint tile[4][3];"))
            self.variables.append(Variable(f"tile[{self.me}]", Array(UINT, 3)))
        parts += self.global_variables()
        parts += [self.function() for _ in range(self.pick(0, 1, 2, 2, 3))]
        return Node("$$$", header, joined(parts, ""), self.main(shares))
