"""Statements of the shapes that particular optimisations look for, which chance alone would seldom make.

Each takes the depth to which it may nest, and gives None if it cannot be made here.
"""
from .expressions import Variable
from .statements import Statements
from .tree import Node, sequence, statement
from .types import BOOL, FLOAT, INT, PAIR, UINT, Array, Matrix, Struct, Vector, holds, shaped

LOOP_EXITS = ("break", "continue") * 2


def aggregates(type_):
    """The arrays and structs that it is or holds."""
    found = [type_] if isinstance(type_, (Array, Struct)) else []
    return found + [inner for part in type_.parts for inner in aggregates(part)]


class Idioms(Statements):
    def plain_idioms(self):
        return [self.pick(self.copied_aggregate, self.chosen_aggregate),
                self.pick(self.scattered_constants, self.constant_matrices, self.guarded_index,
                          self.parallel_components, self.shared_operand)]

    def nesting_idioms(self):
        return [self.pick(self.float_loop, self.unrolled_loop), self.pick(self.common_arms, self.invariant)]

    def copied_aggregate(self, depth):
        """A copy of which one element is read, perhaps after the original has changed."""
        found = [(v, part) for v in self.variables if not v.name.startswith("raw")
                 for part in aggregates(v.type)]
        if not found:
            return None
        source, type_ = self.pick(*found)
        copy, original = Variable(self.name("c"), type_), self.select(source.name, source.type, type_)
        between = self.assignment(depth) if self.chance(0.4) else ""
        if source.writable and self.chance(0.3):
            between = statement("$ ^= 5u;", self.select(source.name, source.type, UINT)) \
                if holds(source.type, UINT) else between
        return statement(f"{{\n{type_.name} {copy.name} = $;\n$$}}", original, between, self.observe(copy))

    def chosen_aggregate(self, _):
        """A struct that meets itself at a merge."""
        chosen = Variable(self.name("v"), self.pick(PAIR, Array(PAIR, 2), *self.structs))
        first, test, second = self.value(chosen.type, 0), self.value(BOOL, 1), self.value(chosen.type, 0)
        return Node("$$", self.declare(chosen, first), statement(f"if ($) {chosen.name} = $;", test, second),
                    sort="statement", least="")

    def scattered_constants(self, _):
        type_ = shaped(self.pick(UINT, INT), self.pick(1, 1, 1, 2))
        operators = self.pick("+", "+-", "+-", "*", "+*", "&", "|", "^")

        def tree(leaves):
            if leaves == 1:
                return self.value(type_, 0) if self.chance(0.55) else \
                    f"{type_.name}({self.literal(type_.scalar, 0)})"
            left = self.pick(leaves - 1, self.random.randrange(1, leaves))
            return Node(f"($ {self.pick(*operators)} $)", tree(left), tree(leaves - left))

        return self.declare(Variable(self.name("v"), type_), tree(self.random.randint(4, 6)))

    def parallel_components(self, _):
        """A vector whose components, or the first of them, are each computed in the same way."""
        type_ = Vector(self.pick(UINT, INT), self.pick(2, 3, 4))
        form = self.pick("({a} + {k})", "({a} * {b} - {k})", "({a} < {b} ? {a} : {k})", "(int({a}) >> 3)",
                         "(max({a}, {k}) ^ {b})", "({a} >> (uint({b}) & 7u))", "int(float({a} & 255) * 2.0)")
        lanes = "xyzw"[:type_.count]
        parts = [form.format(a=f"a.{lane}", b=f"b.{self.pick(lane, *lanes)}",
                             k=f"{type_.scalar.name}({self.random.randint(1, 9)})") for lane in lanes]
        if self.chance(0.3):
            parts[-1] = "a.x"
        result = Variable(self.name("c"), type_)
        whole = f"{type_.name}({', '.join(parts)})"
        return statement(f"{{\n{type_.name} a = $, b = $, {result.name} = {whole};\n$}}",
                         self.value(type_, 0), self.value(type_, 0), self.observe(result))

    def shared_operand(self, _):
        """Both arms do one thing to one value, each with an operand of its own."""
        sign = self.pick("*", "+")
        return statement(f"{{\nfloat a = float($ & 255u), b;\nif ($) b = a {sign} 3.0;\n"
                         f"else b = a {sign} 5.0;\ndigest += uint(b);\n}}",
                         self.value(UINT, 0), self.value(BOOL, 1))

    def constant_matrices(self, _):
        """Through variables, or glslang would fold them."""
        rows, inner, columns = (self.pick(2, 2, 3, 4) for _ in range(3))
        types = {"a": Matrix(inner, rows), "b": Matrix(columns, inner), "u": Vector(FLOAT, columns),
                 "w": Vector(FLOAT, rows)}
        sizes = rows * inner, inner * columns, columns, rows
        starts = [f"{t.name} {name} = {t.name}({', '.join(self.literal(FLOAT, 2) for _ in range(n))});"
                  for (name, t), n in zip(types.items(), sizes)]
        column = self.random.randrange(2)
        starts[-1] += " w.x = float(digest & 3u);" * self.chance(0.3)
        rebuilt = f"mat4x{rows}(a[1], w, a[0], w * 2.0)"
        result = self.pick("(a * b * u)", "(w * a)", f"(w * {rebuilt}).{self.pick('xy', 'zwx', 'yyx')}",
                           "(transpose(a * b * 2.0) * w)", f"(a * b)[{column}]",
                           f"(outerProduct(w, u) - a * b)[{column}]", "(matrixCompMult(b, b) * u)")
        self.weight += 10
        return statement(f"{{ {' '.join(starts)} digest = digest * 31u + uint(int({result}.y)); }}")

    def guarded_index(self, _):
        """An index that becomes a constant out of range, under a test that fails only at run time."""
        types = [Vector(INT, 4), Vector(UINT, 2), *[Array(UINT, count) for count in (2, 3, 4, 8)]]
        type_, array = self.pick(*[(t, self.place(t)) for t in types])
        if not array:
            return None
        i, n = self.name("j"), type_.count
        slack, read = self.value(UINT, 0), "digest = digest * 31u + uint($[{}]);".format
        forms = [(f"int {i} = {self.pick(n, n + 3)};\nif ({i} < {n} - slack) {read(i)}", array),
                 (f"int {i} = -1;\nif ({i} >= slack) {read(i)}", array),
                 (f"[[unroll]] for (int {i} = 0; {i} < {n}; {i}++) {{\nif ({i} > slack) {read(i + ' - 1')}\n"
                  f"if ({i} + 1 < {n} - slack) {read(i + ' + 1')}\n}}", array, array)]
        if self.spec:
            forms.append((f"int {i} = K1;\nif ({i} < {n} - slack) {read(i)}", array))
        template, *arrays = self.pick(*forms)
        self.weight += 3 * n
        # It is 0 or 1, but not so that an analysis of ranges would see it, and remove the test.
        return statement(f"{{\nuint any = $;\nint slack = int((any | 1u) - any);\n{template}\n}}", slack,
                         *arrays)

    def float_loop(self, depth):
        """The bound is met exactly, or missed by half a step, so that rounding cannot change the trips."""
        if self.trips * 6 > self.MOST_TRIPS:
            return None
        x, whole = self.name("x"), Variable(self.name("n"), FLOAT, writable=False)
        step, first = self.pick(1.0, 1.0, 0.5, 0.25, 2.0, -1.0, -0.5, 0.1), self.random.randint(-2, 2)
        trips = self.random.randint(0, 4) + (0.5 if step == 0.1 else self.pick(0, 0, 0.5))
        test = ("<" if step > 0 else ">") + self.pick("", "=")
        with self.scope(whole, exits=LOOP_EXITS, trips=6):
            body = self.block(depth, 0.12)
        return statement(f"{self.pick('', '[[unroll]] ')}for (float {x} = {first * step}; "
                         f"{x} {test} {(first + trips) * step:.3f}; {x} += {step}) {{\n"
                         f"float {whole.name} = floor({x} * {1 / step} + 0.5);\n$$}}",
                         self.observe(whole), body)

    def unrolled_loop(self, depth):
        """One that asks to be unrolled, with several exits or with a loop inside that depends on it."""
        if self.trips * 18 > self.MOST_TRIPS:
            return None
        i, j = self.name("i"), self.name("i")
        self.weight += 20
        with self.scope(Variable(i, UINT, writable=False), exits=("break", "break", "continue"), trips=3):
            parts = [self.early_exit(0), self.assignment(0), self.early_exit(0)]
            if self.chance(0.5):
                bound = self.pick(i, f"{i} + 1u", "2u", Node("($ & 3u)", self.value(UINT, 0)))
                with self.scope(Variable(j, UINT, writable=False), trips=3):
                    head = f"{self.pick('', '[[unroll]] ')}for (uint {j} = 0u; {j} < $; {j}++)"
                    parts.append(statement(f"{head} {{\ndigest = digest * 3u + {j};\n$}}", bound,
                                           self.block(0, 0.12)))
            self.random.shuffle(parts)
        return statement(f"uint {i} = 0u;\n[[unroll]] for (; {i} < {self.pick(2, 3)}u; {i}++) {{\n$}}\n"
                         f"digest += {i};", sequence(parts))

    def common_arms(self, depth):
        """Both arms compute one thing, and one may first change what it is computed from."""
        common = Variable(self.name("c"), shaped(self.pick(*self.scalars), self.pick(1, 1, 3)))
        test, value = self.value(BOOL, 1), self.value(common.type, 2)

        def arm():
            parts = [statement(f"{{\n{common.type.name} {common.name} = $;\n$}}", value,
                               self.observe(common)), self.block(min(depth, 1), 0.15)]
            return sequence(parts if self.chance(0.6) else parts[::-1])

        return statement("if ($) {\n$} else {\n$}", test, arm(), arm())

    def invariant(self, depth):
        """A loop computes something from what is outside it, which its body may or may not change."""
        if self.trips * 3 > self.MOST_TRIPS:
            return None
        i, bound = self.name("i"), self.value(UINT, 0)
        with self.scope(exits=LOOP_EXITS, trips=3):
            parts = [statement(f"digest = digest * 31u + ($ ^ {i});", self.value(UINT, 2)),
                     self.block(min(depth, 1), 0.1)]
            self.random.shuffle(parts)
        return statement(f"for (uint {i} = $ & 3u; {i} > 0u; {i}--) {{\n$}}", bound, sequence(parts))
