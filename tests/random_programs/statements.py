"""Random statements and functions.

Every loop has a counter that nothing else writes, and every variable starts with a value. What a program
computes is folded into `digest`, which it stores last. A subclass adds statements of its own through
`plain_idioms` and `nesting_idioms`.
"""
import re
from contextlib import contextmanager

from .expressions import Expressions, Function, Variable, least_value
from .tree import Node, joined, sequence, statement
from .types import (BOOL, FLOAT, INT, PAIR, UINT, Array, Matrix, Scalar, Struct, Vector, holds, is_large,
                    members, shaped)


class Statements(Expressions):
    def __init__(self, random, features):
        super().__init__(random, features)
        self.names = 0
        self.structs, self.common_types, self.exits = [], [], []
        self.result = None  # the type that the function at hand returns
        self.spec = {}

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
        return self.pick(PAIR, Array(PAIR, 2), *self.structs,
                         *[Array(Array(UINT, 2), 2)] * self.features.modern)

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

    def watches(self):
        """Points at which debugger.py compares what a debugger shows of a variable with its value."""
        if not self.features.is_watched:
            return []
        found = [v for v in self.variables if re.fullmatch(r"[vpi]\d+", v.name) and holds(v.type, UINT)]
        marks = []
        for variable in self.random.sample(found, min(len(found), self.pick(0, 1, 3))):
            type_, label, text = variable.type, variable.name, variable.name
            while type_ != UINT:
                at = self.pick(*[i for i, part in enumerate(members(type_)) if holds(part, UINT)])
                label, text = f"{label}.{at}", text + (f".m{at}" if isinstance(type_, Struct) else f"[{at}]")
                type_ = members(type_)[at]
            marks.append(statement(f'debugPrintfEXT("{label}", {text});'))
        return marks

    def statements(self, depth, count):
        known = len(self.variables)
        found = [self.any_statement(depth) for _ in range(count)] + self.watches()
        return found + [self.observe(v) for v in self.variables[known:] if self.chance(0.8)]

    def block(self, depth, exit_chance=0.0):
        with self.scope():
            found = self.statements(depth, self.pick(0, 1, 1, 1, 2, 2, 3))
            if self.exits and self.chance(exit_chance):
                found.append(statement("$", self.exit()))
        return sequence(found)

    def exit(self):
        if self.features.stage == "frag" and self.chance(0.1):
            return "discard;"
        word = self.pick(*self.exits)
        if word == "return" and self.result:
            return Node("return $;", self.value(self.result, 1))
        return f"{word};"

    def any_statement(self, depth):
        self.weight += 2
        forms = [self.declaration] * 3 + [self.assignment] * 6
        forms += [self.call_statement] * 3 + [self.early_exit, *self.plain_idioms()]
        if depth > 0 and self.weight < self.MOST_WEIGHT:
            forms += [self.branch] * 5 + [self.loop] * 4 + [self.switch] * 2 + [self.cheap_branches] * 2
            forms += self.nesting_idioms()
        return self.pick(*forms)(depth - 1) or self.assignment(depth)

    def declaration(self, _):
        variable = Variable(self.name("v"), self.some_type())
        return self.declare(variable, self.value(variable.type, self.pick(0, 0, 1, 2)))

    def declare(self, variable, initial):
        self.variables.append(variable)
        return statement(f"{self.declared(variable)} = $;", initial)

    def declared(self, variable):
        leaf = variable.type
        while leaf.parts and not isinstance(leaf, Struct):
            leaf = leaf.parts[0]
        relaxed = self.features.mediump and leaf == FLOAT and self.chance(0.6)
        return f"{'mediump ' * relaxed}{variable.type.name} {variable.name}"

    def assignment(self, _):
        writable = [v for v in self.variables if v.writable]
        variable = self.pick(*writable, *writable[-4:] * 2)
        type_ = variable.type
        while type_.parts and (is_large(type_) or self.chance(0.6)):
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
        return self.declare(Variable(self.name("v"), function.result), call)

    def early_exit(self, _):
        return self.exits and statement("if ($) $", self.value(BOOL, 1), self.exit())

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
        if self.spec and self.chance(0.4):  # as in an ubershader
            mode = f"(open_count & {self.pick(1, 2, 4)}u) == 0u"
            condition = Node(f"{mode} {self.pick('&&', '||')} ($)", condition)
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
                          f"{kind}(open_count & 3u)" if self.spec else f"{kind}(2)")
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
        selector, cases, shares_body = self.value(UINT, 1), [], False
        with self.scope(exits=("break",)):
            for label in labels:
                # wgpu forgets to fall through from a case with several labels, or after an empty one.
                may_fall = self.features.modern and not (self.features.portable and shares_body)
                falls = may_fall and self.chance(0.35)
                ending = "digest++;" * self.features.portable if falls else "break;"
                shares_body = label != labels[-1] and self.chance(0.15)
                cases.append(statement(f"{label}:") if shares_body else
                             statement(f"{label}: {{\n$}} {ending}", self.block(depth, 0.2)))
        if self.spec and self.chance(0.5):
            selector = "open_count"
        return statement("switch ($ % 5u) {\n$}", selector, joined(cases, ""))

    def function(self):
        self.result = self.some_type() if self.chance(0.75) else None
        self.weight, self.most_trips = self.MOST_WEIGHT * 3 // 4, 1
        started = self.weight
        parameters = [(self.pick("in", "in", "inout", "inout", "out"), self.some_type())
                      for _ in range(self.random.randrange(4))]
        variables = [Variable(self.name("p"), type_) for _, type_ in parameters]
        pairs = [(qualifier, variable) for (qualifier, _), variable in zip(parameters, variables)]
        signature = ", ".join(f"{qualifier} {self.declared(v)}" for qualifier, v in pairs)
        prologue = "".join(f"{v.name} = {least_value(v.type)};\n" for how, v in pairs if how == "out")
        with self.scope(*variables, exits=("return",)):
            body = sequence(self.statements(2, self.random.randint(0, 3)))
            last = Node("return $;\n", self.value(self.result, 2)) if self.result else ""
        function = Function(self.name("f"), self.result, parameters, self.weight - started, self.most_trips)
        self.functions.append(function)
        self.common_types += [type_ for _, type_ in parameters]
        result = self.result.name if self.result else "void"
        return statement(f"{result} {function.name}({signature}) {{\n{prologue}$$}}", body, last)
