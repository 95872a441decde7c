"""Makes rules that are true or nearly so: a built-in rule, or a term that equals itself, is changed a little.

A term is a name or a literal, or a list of an opcode and its operands. Nothing here checks types, so some
rules are ill-formed.
"""
import collections
import copy
import json
import re

import support

LITERALS = {
    "float": "0.0 -0.0 1.0 -1.0 2.0 0.5 4.0 3.0 1024.0 4096.0 65504.0 0x1p-14 0x1p-24 0x1p-126 0x1p126 "
             "inf -inf nan".split(),
    "bool": ["true", "false"],
    "int": "0 1 -1 2 3 4 7 8 15 16 31 32 63 0xff 0xffff 0x7fc00000 int_min int_max nan 1.0".split(),
}
PERMISSIONS = ("nnan", "ninf", "nsz", "total")
TOKEN = re.compile(r"[(),]|[^\s(),]+")


def parse(tokens):
    """Hints are dropped. A swizzle of an opcode's result is a node whose name starts with a dot."""
    head = tokens.popleft()
    if head in ("once", "varying", "exact"):
        return parse(tokens)
    if not tokens or tokens[0] != "(":
        return head
    term = [head]
    while tokens.popleft() != ")":
        term.append(parse(tokens))
    return [tokens.popleft(), term] if tokens and tokens[0].startswith(".") else term


def parse_list(text):
    tokens = collections.deque(TOKEN.findall(text + ","))
    terms = []
    while len(tokens) > 1:
        terms.append(parse(tokens))
        tokens.popleft()
    return terms


def show(term):
    if isinstance(term, str):
        return term
    if term[0].startswith("."):
        return show(term[1]) + term[0]
    return f"{term[0]}({', '.join(map(show, term[1:]))})"


def places(holder, first=0):
    """Each term under a list, as the list that holds it and its index there."""
    for index in range(first, len(holder)):
        yield holder, index
        if isinstance(holder[index], list):
            yield from places(holder[index], 1)


def variable_of(term):
    name = isinstance(term, str) and re.fullmatch(r"#?([a-z]\w*)(@[\d|]+)?", term)
    return name[1] if name and not any(name[1] in words for words in LITERALS.values()) else None


class Rule:
    def __init__(self, sides, guards=(), needs=(), modes="", stage="simplify"):
        self.sides, self.guards, self.needs = sides, list(guards), set(needs)
        self.modes, self.stage = modes, stage

    @classmethod
    def listed(cls, row):
        """From `hone rules --json`. A rule that rearranges, or is approximate, becomes a near miss."""
        text, *rest = re.split(r" (if|needs|under|unless|approx|gives|when)\b", row["text"])
        clauses = dict(zip(rest[::2], rest[1::2]))
        modes = "".join(f" {word}{clauses[word]}" for word in ("under", "unless", "gives") if word in clauses)
        return cls(parse_list(text.replace(" -> ", ", ")), parse_list(clauses.get("if", "")),
                   [word for word in PERMISSIONS if word in clauses.get("needs", "")], modes,
                   row["pass"] if row["pass"] in ("simplify", "spirv") else "late")

    def __str__(self):
        text = f"{self.stage} {show(self.sides[0])} -> {show(self.sides[1]).replace('#', '')}"
        if self.guards:
            text += " if " + ", ".join(map(show, self.guards))
        if self.needs:
            text += " needs " + ", ".join(sorted(self.needs))
        return text + self.modes


def shape_of(op):
    return tuple((slot["base"].replace("uint", "int"), slot["components"])
                 for slot in [op["result"], *op["sources"]])


class Mutator:
    def __init__(self, random):
        self.random = random
        listed = json.loads(support.call(support.HONE, "ops", "--json"))
        self.ops = {op["name"]: op for op in listed if "derivative" not in op["properties"]}
        self.shapes = {name: shape_of(op) for name, op in self.ops.items()}
        self.alike = collections.defaultdict(list)
        for name, shape in self.shapes.items():
            self.alike[shape].append(name)
        self.scalar = [name for name, shape in self.shapes.items() if not any(size for _, size in shape)]
        rows = json.loads(support.call(support.HONE, "rules", "--json"))
        self.seeds = [Rule.listed(row) for row in rows
                      if len(row["text"]) < 300 and not re.search("fdd|fwidth", row["text"])]
        self.twins = {name: "commutative" if index % 4 else "moves_bits"
                      for index, name in enumerate(self.scalar) if self.can_have_twin(self.ops[name])}

    @staticmethod
    def can_have_twin(op):
        slots = [op["result"], *op["sources"]]
        return [(slot["base"], slot["bits"]) for slot in slots] == [(op["result"]["base"], 0)] * 3

    def ops_file(self):
        """A user's copies of opcodes, each with a property that may be false."""
        entries = []
        for name, claimed in self.twins.items():
            base = self.ops[name]["result"]["base"]
            widths = " ".join(map(str, self.ops[name]["widths"]))
            entries.append(f"/// A copy.\nop my_{name}(x, y: {base}) -> {base} {claimed} widths {widths}\n"
                           f"    = {name}(x, y)\n")
        return "".join(entries)

    def term(self, wanted, depth):
        if depth == 0:
            return self.random.choice({"float": "aab", "int": "xxy", "bool": "ppq"}[wanted])
        name = self.random.choice([name for name in self.scalar if self.shapes[name][0][0] == wanted])
        return [name, *(self.term(base, self.random.randrange(depth)) for base, _ in self.shapes[name][1:])]

    def rule(self):
        if self.random.random() < 0.6:
            rule = copy.deepcopy(self.random.choice(self.seeds))
        else:
            wanted = self.random.choice(["float", "float", "int", "int", "bool"])
            term = self.term(wanted, self.random.choice([1, 1, 2]))
            needs = [word for word in PERMISSIONS if self.random.random() < 0.15]
            rule = Rule([term, copy.deepcopy(term)], needs=needs)
        for _ in range(self.random.randrange(3)):
            self.mutate(rule, MOSTLY_KEEPING)
        if self.random.random() < 0.85:
            self.mutate(rule, MOSTLY_BREAKING)
        return rule

    def mutate(self, rule, mutations):
        """Applies one of those that change this rule."""
        before = str(rule)
        for mutation in self.random.sample(mutations, len(mutations)):
            mutation(self, rule)
            if str(rule) != before:
                return

    def some(self, holder, test):
        found = [(outer, index) for outer, index in places(holder) if test(outer[index])]
        return self.random.choice(found) if found else ([["", ""]], 0)

    def some_call(self, rule):
        outer, index = self.some(rule.sides, lambda term: isinstance(term, list) and term[0] in self.ops)
        return outer[index]

    def literal_for(self, outer, index):
        shape = self.shapes.get(outer[0]) if index and isinstance(outer[0], str) else None
        return self.random.choice(LITERALS[shape[index][0] if shape else "int"])

    def change_opcode(self, rule):
        call = self.some_call(rule)
        call[0] = self.random.choice(self.alike.get(self.shapes.get(call[0]), [call[0]]))

    def change_leaf(self, rule):
        outer, index = self.some(rule.sides, lambda term: isinstance(term, str) and not variable_of(term))
        outer[index] = self.literal_for(outer, index)

    def swap_operands(self, rule):
        call = self.some_call(rule)
        call[-2:] = call[:-3:-1] if len(call) > 2 else call[-2:]

    def substitute(self, rule):
        """A variable becomes a literal everywhere, which leaves a true rule true."""
        outer, index = self.some(rule.sides, variable_of)
        name, literal = variable_of(outer[index]), self.literal_for(outer, index)
        for outer, index in [*places(rule.sides), *places(rule.guards)]:
            if name and variable_of(outer[index]) == name:
                outer[index] = literal

    def fix_width(self, rule):
        outer, index = self.some(rule.sides[0][1:] and [rule.sides[0]], variable_of)
        if variable_of(outer[index]):
            outer[index] = outer[index].split("@")[0] + self.random.choice(["@8", "@16", "@32", "@32", "@64"])

    def widen(self, rule):
        """An opcode is computed at a greater width."""
        call = self.some_call(rule)
        bases = {base for base, _ in self.shapes.get(call[0], ())}
        if bases in ({"float"}, {"int"}):
            family = "f2f" if "float" in bases else self.random.choice(["u2u", "i2i"])
            narrow, wide = self.random.choice([(16, 32), (16, 32), (16, 64), (32, 64)])
            operands = [[f"{family}{wide}", f"{term}@{narrow}" if term in list("abxy") else term]
                        for term in call[1:]]
            call[:] = [f"{family}{narrow}", [call[0], *operands]]

    def use_twin(self, rule):
        outer, index = self.some(rule.sides, lambda term: isinstance(term, list) and term[0] in self.twins)
        if outer[index][0]:
            outer[index][0] = "my_" + outer[index][0]

    def reverse(self, rule):
        if isinstance(rule.sides[1], list):
            rule.sides.reverse()

    def drop_guard(self, rule):
        if rule.guards:
            rule.guards.pop(self.random.randrange(len(rule.guards)))

    def drop_need(self, rule):
        if rule.needs:
            rule.needs.remove(self.random.choice(sorted(rule.needs)))

    def change_modes(self, rule):
        rule.modes = self.random.choice(["", " under rtz", " under ftz", " under rtz, ftz",
                                         " unless rtz", " unless ftz"])

    def change_pass(self, rule):
        rule.stage = self.random.choice(["simplify", "spirv", "late"])


MOSTLY_KEEPING = [Mutator.substitute, Mutator.substitute, Mutator.fix_width, Mutator.widen, Mutator.use_twin,
                  Mutator.reverse, Mutator.change_modes, Mutator.change_pass]
MOSTLY_BREAKING = [Mutator.change_opcode, Mutator.change_leaf, Mutator.swap_operands, Mutator.widen,
                   Mutator.drop_guard, Mutator.drop_need, Mutator.change_modes]
