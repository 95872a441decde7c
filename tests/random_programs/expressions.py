"""Random expressions that are defined for every input.

Integers wrap, and divisors, shift counts and indices are masked into range. A float that is not `precise`
is a whole number, small enough for every sum and product of it to be exact, so an optimiser may rearrange
them as it likes: `limit` is the bound that an expression must keep to, and a variable keeps to STORED.
"""
import math
from dataclasses import dataclass

from .tree import Node, joined
from .types import BOOL, FLOAT, INT, UINT, Array, Matrix, Scalar, Struct, Vector, holds, members, shaped

STORED = 32
EXACT = {16: 2 ** 10, 32: 2 ** 22, 64: 2 ** 22}
COMPARISONS = {"<": "lessThan", "<=": "lessThanEqual", ">": "greaterThan", ">=": "greaterThanEqual",
               "==": "equal", "!=": "notEqual"}


@dataclass
class Variable:
    name: str
    type: object
    writable: bool = True


@dataclass
class Function:
    name: str
    result: object  # None for void
    parameters: list  # of (qualifier, type)
    weight: int  # its size once inlined
    trips: int  # the most times that a statement in it runs


def least_value(type_):
    if isinstance(type_, (Array, Struct)):
        return f"{type_.name}({', '.join(map(least_value, members(type_)))})"
    return {UINT: "1u", INT: "1", FLOAT: "1.0", BOOL: "true"}.get(type_, f"{type_.name}(1)")


class Expressions:
    MOST_TRIPS = 400  # lavapipe cuts a shader's loops short after 65535 trips in all
    MOST_WEIGHT = 240  # the driver's compiler is most of the cost of a check

    def __init__(self, random, features):
        self.random, self.features = random, features
        self.scalars = [UINT, UINT, INT, BOOL]
        self.exact = {**EXACT, 32: EXACT[16]} if features.mediump else EXACT
        self.variables, self.functions = [], []
        self.weight = 0
        self.trips = self.most_trips = 1
        self.recent = []  # to say again, for value numbering and for rules that name an operand twice

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def value(self, type_, depth, limit=STORED):
        self.weight += 1
        again = [node for node in self.recent if node.sort == type_ and node.limit <= limit]
        if again and self.chance(0.12):
            node = self.pick(*again)
            self.weight += len(str(node)) // 8
        elif depth <= 0 or self.chance(0.08):
            node = self.leaf(type_, limit)
        else:
            node = self.compound(type_, depth - 1, limit)
        node = Node("$", node, sort=type_, least=least_value(type_), limit=limit)
        self.recent = self.recent[-7:] + [node]
        return node

    def any_value(self, type_, depth):
        """A scalar or vector that is not to be stored."""
        scalar = type_.scalar
        return self.value(type_, depth, self.exact[scalar.bits] if scalar.kind == "float" else STORED)

    def literal(self, scalar, limit):
        if scalar == BOOL:
            return self.pick("true", "false")
        if scalar.kind == "float":
            most = min(int(limit), 9)
            number = self.pick(0, 1, -1, min(most, 2), self.random.randint(-most, most))
            return f"({number}.0)" if scalar == FLOAT else f"{scalar.name}({number})"
        power = 1 << self.random.randrange(scalar.bits)
        top = 1 << scalar.bits - 1
        number = self.pick(0, 1, 1, 2, self.random.randrange(10), self.random.randrange(40), -1, power,
                           power - 1, -power, top, top - 1, self.random.getrandbits(scalar.bits))
        number %= 1 << scalar.bits
        text = f"{number if number < 100 else hex(number)}{'ul' if scalar.bits == 64 else 'u'}"
        return text if scalar == UINT else f"{scalar.name}({text})"

    def leaf(self, type_, limit):
        place = limit >= STORED and self.chance(0.72) and self.place(type_)
        if place:
            return place
        if isinstance(type_, Scalar):
            if type_ not in (UINT, BOOL) and self.chance(0.4):
                return self.conversion(type_, 0, limit)
            return self.literal(type_, limit)
        if isinstance(type_, (Vector, Matrix)) and self.chance(0.4):
            scalar = type_.scalar if isinstance(type_, Vector) else FLOAT
            return Node(f"{type_.name}($)", self.value(scalar, 0, limit))
        return self.construction(type_, 0, limit)

    def index(self, count):
        if self.chance(0.7) or self.weight > self.MOST_WEIGHT:
            return Node(f"[{self.random.randrange(count)}]")
        counters = [v.name for v in self.variables if v.name.startswith("i")]
        if counters and self.chance(0.6):
            return Node(f"[uint({self.pick(*counters)}) % {count}u]")
        return Node(f"[$ % {count}u]", self.value(UINT, self.pick(0, 0, 1)))

    def select(self, whole, type_, wanted):
        """Goes down from `whole`, which holds a `wanted`, to one."""
        while type_ != wanted:
            at = self.pick(*[i for i, part in enumerate(type_.parts) if holds(part, wanted)])
            whole = Node("$$", whole, f".m{at}" if isinstance(type_, Struct) else self.index(type_.count))
            type_ = type_.parts[at]
        return whole

    def place(self, type_, writable=False):
        """A variable or a part of one, or None. The newest are the likeliest."""
        found = [v for v in self.variables if holds(v.type, type_) and (v.writable or not writable)]
        if not found:
            return None
        variable = self.pick(*found, *found[-3:], *found[-3:])
        return self.select(variable.name, variable.type, type_)

    def call(self, function):
        """None if the call cannot be made, or would cost too much."""
        if self.trips * function.trips > self.MOST_TRIPS or self.weight + function.weight > self.MOST_WEIGHT:
            return None
        self.weight += function.weight
        self.most_trips = max(self.most_trips, self.trips * function.trips)
        arguments = [self.value(type_, self.pick(0, 0, 1)) if qualifier == "in" else self.place(type_, True)
                     for qualifier, type_ in function.parameters]
        return Node(f"{function.name}($)", joined(arguments)) if all(arguments) else None

    def compound(self, type_, depth, limit):
        callees = [f for f in self.functions if f.result == type_ and limit >= STORED]
        call = callees and self.chance(0.25) and self.call(self.pick(*callees))
        if call:
            return call
        if self.chance(0.08):
            return Node("($ ? $ : $)", self.value(BOOL, depth), self.value(type_, depth, limit),
                        self.value(type_, depth, limit))
        if isinstance(type_, (Array, Struct)):
            return self.leaf(type_, limit) if self.chance(0.5) else self.construction(type_, depth, limit)
        if isinstance(type_, Matrix):
            return self.matrix(type_, depth, limit)
        if self.chance(0.25 if type_.count > 1 else 0.08):
            return self.rearrangement(type_, depth, limit)
        if type_.scalar == BOOL:
            return self.condition(type_, depth)
        if self.chance(0.15):
            return self.conversion(type_, depth, limit)
        return (self.real if type_.scalar.kind == "float" else self.integer)(type_, depth, limit)

    def construction(self, type_, depth, limit):
        parts = [self.value(part, self.pick(0, depth), limit) for part in members(type_)]
        return Node(f"{type_.name}($)", joined(parts))

    def rearrangement(self, type_, depth, limit):
        scalar, count = type_.scalar, type_.count
        form = self.random.randrange(5)
        if form == 0 and count > 1:
            return self.construction(type_, depth, limit)
        if form == 1 and count > 1:
            first = self.random.randrange(1, count)
            return Node(f"{type_.name}($, $)", self.value(shaped(scalar, first), depth, limit),
                        self.value(shaped(scalar, count - first), depth, limit))
        if form == 2:
            return Node("mix($, $, $)", self.value(type_, depth, limit), self.value(type_, depth, limit),
                        self.value(shaped(BOOL, count), depth))
        source = Vector(scalar, self.random.randint(2, 4))
        whole = self.value(source, depth, limit)
        if form == 3 and count == 1:
            return self.select(whole, source, scalar)
        return Node("$." + "".join(self.random.choices("xyzw"[:source.count], k=count)), whole)

    def conversion(self, type_, depth, limit):
        to, count = type_.scalar, type_.count
        source = self.pick(UINT, *self.scalars)
        if source.kind == "float" and to.kind == "float":
            within = min(limit, self.exact[source.bits])
            return Node(f"{type_.name}($)", self.value(shaped(source, count), depth, within))
        operand = self.any_value(shaped(source, count), depth)
        signed = shaped(INT, count).name
        if to.kind == "float":
            mask = 2 ** int(math.log2(min(limit, 32))) - 1
            return Node(f"{type_.name}(({signed}($) & {mask}) - {mask // 2})", operand)
        return Node(f"{type_.name}({signed}($))" if source.kind == "float" else f"{type_.name}($)", operand)

    def condition(self, type_, depth):
        count = type_.count
        if self.chance(0.7):
            compared = shaped(self.pick(UINT, INT, *[s for s in self.scalars if s != BOOL]), count)
            operator = self.pick(*COMPARISONS)
            template = f"($ {operator} $)" if count == 1 else f"{COMPARISONS[operator]}($, $)"
            return Node(template, self.any_value(compared, depth), self.any_value(compared, depth - 1))
        if count > 1:
            return self.fill(self.pick("not($)", "equal($, $)", "notEqual($, $)"), type_, depth)
        if self.chance(0.25):
            return self.fill(self.pick("any($)", "all($)"), Vector(BOOL, self.random.randint(2, 4)), depth)
        if self.chance(0.3):
            return self.fill(f"(($ & {1 << self.random.randrange(4)}u) != 0u)", UINT, depth)
        return self.fill(self.pick("(!$)", "($ && $)", "($ || $)", "($ ^^ $)", "($ == $)"), BOOL, depth)

    def fill(self, template, type_, depth, limit=STORED):
        operands = [self.value(type_, self.pick(depth, depth, 0), limit) for _ in range(template.count("$"))]
        return Node(template, *operands)

    def integer(self, type_, depth, limit):
        name, bits, signed = type_.name, type_.scalar.bits, type_.scalar.kind == "int"
        shift, divisor = self.random.randrange(bits), self.pick(1, 2, 3, 4, 7, 8, 10, 64)
        low = self.random.randrange(60) - 30 * signed
        dividend = f"($ & {name}({2 ** (min(bits, 32) - 1) - 1}))" if signed else "$"
        negation = "(-$)" if signed or not self.features.portable else f"({name}(0) - $)"
        forms = ["($ + $)", "($ - $)", "($ * $)", "($ & $)", "($ | $)", "($ ^ $)"] * 3 + [
            "(~$)", negation, "min($, $)", "max($, $)", f"clamp($, {name}({low}), {name}({low + divisor}))",
            f"($ << {shift})", f"($ >> {shift})", f"($ << ($ & {name}({bits - 1})))",
            f"($ >> ($ & {name}({bits - 1})))", f"($ / {name}({divisor}))",
            f"({dividend} % {name}({divisor}))", f"($ / (($ & {name}(63)) + {name}(1)))",
            f"({dividend} % (($ & {name}(63)) + {name}(1)))"]
        if signed:
            forms += ["abs($)", "sign($)", f"($ / {name}({-1 - divisor}))"]
        if bits == 32 and self.features.modern:
            field = f"{shift}, {self.random.randint(0, 32 - shift)}"
            forms += [f"{name}({self.pick('bitCount', 'findLSB', 'findMSB')}($))", "bitfieldReverse($)",
                      f"bitfieldExtract($, {field})", f"bitfieldInsert($, $, {field})"]
        return self.fill(self.pick(*forms), type_, depth)

    def product(self, template, left, right, terms, depth, limit):
        """Something that sums `terms` products."""
        each = math.isqrt(limit // terms)
        return Node(template, self.value(left, depth, each), self.value(right, depth, each))

    def real(self, type_, depth, limit):
        scalar, count = type_.scalar, type_.count
        if limit < 4 * STORED ** 2 and self.chance(0.7) or limit < 8:
            bounds = f"{scalar.name}({-limit}), {scalar.name}({limit})"
            return Node(f"clamp($, {bounds})", self.any_value(type_, depth + self.pick(0, 1)))
        form, inner = self.random.randrange(8), self.random.randint(2, 4)
        if form == 0:
            return self.product("($ * $)", type_, self.pick(type_, scalar), 1, depth, limit)
        if form == 1 and count == 1:
            return self.product("dot($, $)", Vector(scalar, inner), Vector(scalar, inner), 4, depth, limit)
        if form == 1 and count == 3:
            return self.product("cross($, $)", type_, type_, 2, depth, limit)
        if form in (2, 3) and count > 1 and scalar == FLOAT:
            return self.pick(
                lambda: self.product("($ * $)", Matrix(inner, count), Vector(FLOAT, inner), 4, depth, limit),
                lambda: self.product("($ * $)", Vector(FLOAT, inner), Matrix(count, inner), 4, depth, limit),
                lambda: Node("$$", self.value(Matrix(inner, count), depth, limit), self.index(inner)))()
        if form == 4:
            template = "fma($, $, $)" if self.features.modern and self.chance(0.5) else "($ * $ - $)"
            return self.fill(template, type_, depth, math.isqrt(limit // 2))
        if form == 5:
            rounding = self.pick("floor", "ceil", "trunc", "roundEven")
            template = self.pick("(-$)", "abs($)", "sign($)", "min($, $)", "max($, $)", "step($, $)",
                                 f"{rounding}($ * {scalar.name}(0.25))")
            return self.fill(template, type_, depth, limit)
        return self.fill(self.pick("($ + $)", "($ - $)"), type_, depth, limit // 2)

    def matrix(self, type_, depth, limit):
        form, inner = self.random.randrange(7 if limit >= 8 else 3), self.random.randint(2, 4)
        if form == 0:
            return self.construction(type_, depth, limit)
        if form == 1:
            return Node("transpose($)", self.value(Matrix(type_.rows, type_.count), depth, limit))
        if form == 2:
            return Node(f"{type_.name}($)", self.value(Matrix(inner, inner), depth, limit))
        if form == 3:
            return self.fill(self.pick("($ + $)", "($ - $)"), type_, depth, limit // 2)
        if form == 4:
            return self.product("($ * $)", type_, FLOAT, 1, depth, limit)
        if form == 5:
            columns = Vector(FLOAT, type_.count)
            return self.product("outerProduct($, $)", type_.parts[0], columns, 1, depth, limit)
        return self.product("($ * $)", Matrix(inner, type_.rows), Matrix(type_.count, inner), 4, depth, limit)

    def rounded(self, depth):
        """A float that rounds. Three levels of these neither overflow nor reach the denormals."""
        if depth > 0 and self.chance(0.85):
            template = self.pick(*["($ + $)", "($ - $)", "($ * $)"] * 3, "(-$)", "abs($)", "min($, $)")
            node = Node(template, *[self.rounded(depth - 1) for _ in range(template.count("$"))])
        elif self.chance(0.4):
            node = self.pick("1.0", "2.0", "0.1", "0.3", "(-1.0)", "4096.7", "0.5", "3.0")
        else:
            node = Node("uintBitsToFloat($ & 0x83ffffffu | 0x3c000000u)", self.value(UINT, 0))
        return Node("$", node, sort="rounded", least="1.0")
