"""Random shaders that are nearly all control flow.

Passes treat a construct specially when nothing stands before or after it, which a full program seldom has.
Each invocation takes its conditions from the bits of its own word, so one run goes down many paths.
"""
import random
import struct

from .tree import Node, joined, sequence, statement

INVOCATIONS = 32
HEADER = f"""#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = {INVOCATIONS}) in;
layout(binding = 1) buffer Words {{ uvec4 words[]; }};
#define own words[gl_LocalInvocationIndex]
uint digest = 0u;
"""
STEPS = ("a = a * 3u + {n}u;", "b ^= a + {n}u;", "a = {n}u;", "b = a;", "{{ uint t = a; a = b; b = t; }}",
         "own.y = own.y * 5u + a;", "own.z = {n}u;", "a += own.z;", "digest = digest * 31u + b;",
         "pair[{n} & 1] = a;", "b += pair[a & 1u];", "pair[b & 1u] += {n}u;",
         "{{ uint copy[2] = pair; pair[a & 1u] = b; b += copy[bits & 1u]; }}",
         "{{ uint copy[2] = pair; copy[a & 1u] = b; b += pair[bits & 1u]; pair = copy; }}")


class Skeleton:
    """`tree` is the source; `buffers` and `spec` are what to run it with."""

    def __init__(self, seed, features):
        self.random = random.Random(seed)
        # wgpu forgets to fall through from a case that an empty one falls into.
        self.endings = " break;", " digest++;" * features.portable
        self.spec, self.forbidden, self.stored = {}, set(), []
        words = [self.random.getrandbits(32) for _ in range(4 * INVOCATIONS)]
        self.buffers = [bytes(4), struct.pack(f"={len(words)}I", *words)]
        self.loops = 0
        self.leaves = []  # calls of the functions that make none
        self.calls = []  # that the function at hand may make
        functions = [self.function(f"f{i}", may_call=i >= 1) for i in range(3)]
        calls = [statement(f"a = own.x >> 24; {call} digest = digest * 31u + a + b;")
                 for _, call in functions]
        self.tree = Node(HEADER + "$void main() {\nuint a, b = 1u;\n$own.w = digest;\n}\n",
                         joined([text for text, _ in functions], ""), sequence(calls))

    def pick(self, *choices):
        return self.random.choice(choices)

    def condition(self):
        return self.pick(*[f"(bits & {1 << self.random.randrange(5)}u) != 0u"] * 6, "(a & 1u) == 0u",
                         "(b & 2u) != 0u", "(own.y & 1u) != 0u", self.pick("true", "false"))

    def block(self, depth, exits):
        found = [self.any_statement(depth, exits) for _ in range(self.pick(0, 1, 1, 1, 1, 2, 2))]
        if self.random.random() < 0.3:
            found.append(statement(self.pick(*exits)))
        return sequence(found)

    def any_statement(self, depth, exits):
        if depth and self.random.random() < 0.75:
            return self.pick(*[self.branch] * 4, *[self.loop] * 3, self.switch)(depth - 1, exits)
        return statement(self.pick(*STEPS, *self.calls).format(n=self.random.randrange(1, 9)))

    def branch(self, depth, exits):
        arms = [self.block(depth, exits) for _ in range(self.pick(1, 2))]
        return statement(f"if ({self.condition()}) " + " else ".join(["{\n$}"] * len(arms)), *arms)

    def loop(self, depth, exits):
        self.loops += 1
        i, bound = f"i{self.loops}", self.pick("1u", "2u", "(bits >> 5 & 3u)", "(bits >> 7 & 1u)")
        hint = self.pick("", "", "[[unroll]] ")
        counted = f"{hint}for (uint {i} = 0u; {i} < {bound}; {i}++) {{\n$}}"
        once = "do {\n$} while (false);"
        # Translators print a `for`'s third clause, and a body that is one block, in ways of their own.
        steps = [f"{i}++", self.pick(f"a += own[{i}]", f"a = a * 3u + {i}"), "b ^= a"]
        self.random.shuffle(steps)
        if self.random.random() < 0.15:
            return statement(f"for (uint {i} = 0u; {i} < {bound}; {i}++) b += own[{i}];")
        form = self.pick(counted, counted, once, once, once,
                         f"for (uint {i} = 0u; {i} < {bound}; {', '.join(steps)}) {{\n"
                         f"if ({self.condition()}) {{ own.z++; if ({self.condition()}) continue; }}\n"
                         "own.y++;\n$}",
                         f"for (uint {i} = 0u; {i} < {bound}; {i}++) {{\nswitch (bits >> {i} & 3u) {{\n"
                         f"case 1u: {exits[0]}\ncase 2u: own.z++; break;\n}}\n$}}",
                         f"uint {i} = 0u;\n{hint}do {{\n$}} while (++{i} < {bound});",
                         f"for (uint {i} = 0u;;) {{\nif ({i}++ >= {bound}) {exits[0]}\n$}}")
        return statement(form, self.block(depth, [exits[0], "break;", "break;", "continue;"]))

    def switch(self, depth, exits):
        labels = self.random.sample(["case 0u", "case 1u", "case 2u", "default"], self.pick(1, 2, 3))
        cases = [statement(f"{label}: {{\n$}}{self.pick(*self.endings)}",
                           self.block(depth, [*exits, "break;"]))
                 for label in labels]
        return statement(f"switch ({self.pick('bits >> 9', 'bits >> 9', 'a', '1u')} & 3u) {{\n$}}",
                         joined(cases, ""))

    def function(self, name, may_call):
        """Its text, and a statement that calls it."""
        self.calls = self.leaves if may_call else []
        result, last = self.pick(("void", "return;"), ("uint", "return b;"))
        body = sequence([self.any_statement(3 if may_call else 2, [last]) for _ in range(self.pick(1, 1, 2))])
        call = f"{'b += ' if result == 'uint' else ''}{name}(a, own.x >> {self.random.randrange(12)});"
        if not may_call:
            self.leaves.append(call)
        return statement(f"{result} {name}(inout uint a, uint bits) {{\n"
                         f"uint b = 2u, pair[2] = uint[](3u, 4u);\n${last}\n}}", body), call
