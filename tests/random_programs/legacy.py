"""Random vertex and fragment shaders that GLSL ES 1.00 can express.

That language has no unsigned integers, no bitwise operations and no integer min, max or abs, so these
programs spell such things out, and an optimiser that recognises them must not use what the language lacks.
Every variable holds a whole number from -9 to 9, and no expression is deep enough to round.
"""
import random

from .programs import graphics_interface, placing, points, small_floats
from .resources import IMAGES
from .tree import Node, joined, sequence, statement

HELPERS = """layout(binding = 0) uniform Table { vec4 table[8]; };
float digest = 0.0;
int least(int a, int b) { return a < b ? a : b; }
int most(int a, int b) { return a > b ? a : b; }
int magnitude(int a) { return a < 0 ? -a : a; }
int within(int a) { return least(most(a, -9), 9); }
float within(float a) { return clamp(a, -9.0, 9.0); }
void observe(float a) { digest = mod(digest * 5.0 + a, 1024.0); }
"""
# The operands' types follow each template.
FORMS = {"int": [(f"($ {operator} $)", "int", "int") for operator in "+-*"] + [
                 ("least($, $)", "int", "int"), ("most($, $)", "int", "int"), ("magnitude($)", "int"),
                 ("($ * 4)", "int"), ("($ / 2)", "int"), ("(magnitude($) / 4)", "int"), ("(-$ - 1)", "int"),
                 ("int($)", "float"), ("int($)", "bool"), ("($ ? $ : $)", "bool", "int", "int")],
         "float": [(f"($ {operator} $)", "float", "float") for operator in "+-*"] + [
                   ("min($, $)", "float", "float"), ("step($, $)", "float", "float"), ("abs($)", "float"),
                   ("floor($ * 0.5)", "float"), ("float(int($ * 0.25))", "float"), ("float($)", "int"),
                   ("float($)", "bool"), ("($ ? $ : $)", "bool", "float", "float"),
                   ("dot(vec2($, $), vec2(2.0, -1.0))", "float", "float")],
         "bool": [(f"($ {operator} $)", kind, kind) for operator in ("<", ">=", "==")
                  for kind in ("int", "float")] + [
                  ("($ && $)", "bool", "bool"), ("($ || $)", "bool", "bool"), ("(!$)", "bool")]}


class Legacy:
    """`tree` is the source; `buffers` and `spec` are what to run it with."""

    def __init__(self, seed, features):
        self.random, self.features = random.Random(seed), features
        self.spec, self.forbidden, self.stored = {}, set(), []
        self.buffers = [small_floats(self.random, 32), points(self.random)]
        self.loops, self.counters, self.calls = 0, [], []
        functions = [self.function(f"f{i}") for i in range(self.pick(0, 1, 2))]
        header = "#version 450\n" + graphics_interface(features) + IMAGES * features.images + HELPERS
        body = sequence([self.any_statement(2, []) for _ in range(self.random.randint(2, 4))])
        self.tree = Node(header + f"$void main() {{\n{self.locals('place.z')}${placing(features)}"
                         "colour = vec4(digest, x, y, float(m * 19 + n));\n}\n", joined(functions, ""), body)

    def pick(self, *choices):
        return self.random.choice(choices)

    def locals(self, start):
        precision = "mediump " * self.features.mediump
        return f"float x = {start};\n{precision}float y = place.w;\nint m = int(place.y), n = 3;\n"

    def leaf(self, kind):
        number, row = self.random.randint(-9, 9), self.pick(self.random.randrange(8), *self.counters)
        if kind == "bool":
            return self.pick("(x < y)", "(m > n)", f"(table[{row}].x > 0.0)")
        if kind == "int":
            return self.pick("m", "n", f"({number})", *self.counters)
        return self.pick("x", "y", f"({number}.0)", f"table[{row}].{self.pick(*'xyzw')}")

    def value(self, kind, depth=2):
        if depth == 0 or self.random.random() < 0.15:
            return self.leaf(kind)
        template, *operands = self.pick(*FORMS[kind])
        return Node(template, *[self.value(operand, depth - 1) for operand in operands], sort=kind,
                    least=self.leaf(kind))

    def block(self, depth, exits):
        return sequence([self.any_statement(depth, exits) for _ in range(self.pick(1, 1, 2, 3))])

    def any_statement(self, depth, exits):
        if depth and self.random.random() < 0.6:
            return self.pick(self.branch, self.loop)(depth - 1, exits)
        forms = [("x = within($);", "float"), ("y = within($);", "float"), ("m = within($);", "int"),
                 ("n = within($);", "int"), ("observe($);", "float")]
        forms += [(f"if ($) {self.pick(*exits)}", "bool")] if exits else []
        forms += [(f"x = {name}(within($));", "float") for name in self.calls]
        if self.features.images:
            lookup = "texture({})" if self.features.stage == "frag" else "textureLod({}, 0.0)"
            at = "sampler2D(first, repeating), vec2(within($) + 0.5, 1.5) * 0.25"
            forms += [(f"y = {lookup.format(at)}.{self.pick(*'xyzw')};", "float")] * 2
        if self.features.stage == "frag" and self.random.random() < 0.3:
            forms.append(("if ($ > 7.0) discard;", "float"))
        template, kind = self.pick(*forms)
        return statement(template, self.value(kind))

    def branch(self, depth, exits):
        arms = [self.block(depth, exits) for _ in range(self.pick(1, 2))]
        return statement("if ($) " + " else ".join(["{\n$}"] * len(arms)), self.value("bool"), *arms)

    def loop(self, depth, exits):
        """Only the forms that WebGL 1 allows."""
        self.loops += 1
        i, bound = f"i{self.loops}", self.pick(2, 3, 8)
        head = self.pick(f"int {i} = 0; {i} < {bound}; {i}++", f"int {i} = 0; {i} < {bound}; {i} += 2",
                         f"int {i} = {bound - 1}; {i} >= 0; {i}--")
        self.counters.append(i)
        body = self.block(depth, [*exits, "break;", "continue;"])
        self.counters.pop()
        return statement(f"for ({head}) {{\n$}}", body)

    def function(self, name):
        body = self.block(1, ["return y;"])
        self.calls.append(name)
        return statement(f"float {name}(float start) {{\n{self.locals('start')}$"
                         "observe(float(m - n) + y);\nreturn x;\n}", body)
