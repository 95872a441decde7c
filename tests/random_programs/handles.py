"""Random programs that treat resources as values, as DXC's do before they are legalised.

Each is GLSL in which a double stands for a resource, and holds its index in one array. That is legal, and
says what the result must be. Making the double the resource itself, in the assembly, gives the illegal twin.
"""
import random
import re

import routes
import support

RESOURCE_KINDS = {"image": ("uniform sampler2D all[4]", "textureLod(all[uint(h)], vec2(0.5), 0.0)"),
                  "buffer": ("readonly buffer Item { vec4 v; } all[4]", "all[uint(h)].v")}
PRELUDE = """#version 450
layout(binding = 0) buffer Data {{ vec4 sum; uint words[8]; }};
layout(set = 1, binding = 0) {};
struct Pair {{ double first; uint n; double second; }};
struct Nest {{ Pair pairs[2]; double spare; }};
double kept; Pair kept_pair; uint zero = 0u; // keeps glslang from folding a conversion
void use(double h) {{ sum = sum * 0.5 + {}; }}
"""
MEMBERS = {"Pair": ["double", "uint", "double"], "Nest": ["Pair[2]", "double"],
           "Pair[2]": ["Pair"] * 2, "double[2]": ["double"] * 2}
TYPES = ("double", "Pair", "Nest", "double[2]")


class Handles:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.resource = self.random.choice(list(RESOURCE_KINDS))
        self.functions, self.variables, self.counters, self.names = [], [], [], 0
        text = [self.function() for _ in range(self.random.randint(1, 3))]
        self.variables, self.result = [], "void"
        start = f"kept = {self.made('double', 0)}; kept_pair = {self.made('Pair', 0)};"
        self.variables = [("kept", "double"), ("kept_pair", "Pair")]
        text.append(f"void main() {{ {start}\n{self.block(3, 6)} }}")
        self.source = PRELUDE.format(*RESOURCE_KINDS[self.resource]) + "\n".join(text)

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def word(self):
        return f"words[{self.random.randrange(8)}]"

    def condition(self):
        return f"({self.word()} & {1 << self.random.randrange(3)}u) == 0u"

    def parts(self, place, kind):
        index = self.random.choice(["0", "1", *self.counters])
        members = {"Pair": [(".first", "double"), (".second", "double")],
                   "double[2]": [(f"[{index}]", "double")],
                   "Nest": [(f".pairs[{index}]", "Pair"), (".spare", "double")]}.get(kind, [])
        return sum((self.parts(place + suffix, inner) for suffix, inner in members), [(place, kind)])

    def place(self, kind):
        places = [place for each in self.variables for place, found in self.parts(*each) if found == kind]
        return places and self.random.choice(places)

    def made(self, kind, depth):
        if kind == "double":
            indices = f"{self.word()} & 3u", f"zero + {self.random.randrange(4)}u"
            return f"double({self.random.choice(indices)})"
        members = [self.word() if each == "uint" else self.value(each, depth - 1) for each in MEMBERS[kind]]
        return f"{kind}({', '.join(members)})"

    def call(self, kind, depth):
        functions = [each for each in self.functions if each[1] == kind]
        if not functions:
            return None
        name, _, parameters = self.random.choice(functions)
        arguments = [self.place(each) if way else self.value(each, depth - 1) for way, each in parameters]
        return all(arguments) and f"{name}({', '.join(arguments)})"

    def value(self, kind, depth=2):
        roll = self.random.random()
        if depth > 0 and roll < 0.15:
            return f"({self.condition()} ? {self.value(kind, depth - 1)} : {self.value(kind, depth - 1)})"
        return (depth > 0 and roll < 0.45 and self.call(kind, depth)) or (roll < 0.85 and self.place(kind)) \
            or self.made(kind, depth)

    def counted_loop(self, depth):
        self.counters.append(i := self.name())
        body = self.block(depth - 1)
        self.counters.pop()
        leave = f"if ({self.condition()}) {self.random.choice(['', '', 'break', 'continue'])};"
        return f"for (int {i} = 0; {i} < 2; {i}++) {{ {leave} {body} }}"

    def statement(self, depth):
        kind, name = self.random.choice(TYPES), self.name()
        nested = ["if", "count", "loop", "return"] if depth > 0 else []
        way = self.random.choice(["declare", "assign", "use"] * 2 + nested)
        if way == "assign" and (place := self.place(kind)):
            return f"{place} = {self.value(kind)};"
        if way == "use":
            return f"use({self.value('double')});"
        if way == "if":
            return f"if ({self.condition()}) {{ {self.block(depth - 1)} }} else {{ {self.block(depth - 1)} }}"
        if way == "count":
            return self.counted_loop(depth)
        if way == "loop":
            body = self.block(depth - 1)
            return f"for (uint {name} = {self.word()} & 3u; {name} > 0u; {name}--) {{ {body} }}"
        if way == "return":
            result = "" if self.result == "void" else self.value(self.result)
            return f"if ({self.condition()}) return {result};"
        text = f"{kind} {name} = {self.value(kind)};"
        self.variables.append((name, kind))
        return text

    def block(self, depth, length=2):
        outer = list(self.variables)
        lines = [self.statement(depth) for _ in range(self.random.randint(1, length))]
        lines.append(f"use({self.place('double')});")
        self.variables = outer
        return "\n".join(lines)

    def function(self):
        name, self.result = self.name(), self.random.choice(TYPES)
        parameters = [(self.random.choice(["", "", "inout"]), kind) for kind in self.random.sample(TYPES, 2)]
        self.variables = [(self.name(), kind) for _, kind in parameters]
        declared = ", ".join(f"{way} {kind} {each}"
                             for (way, kind), (each, _) in zip(parameters, self.variables))
        self.variables += [("kept", "double"), ("kept_pair", "Pair")]
        text = f"{self.result} {name}({declared}) {{ {self.block(2)}\nreturn {self.value(self.result)}; }}"
        self.functions.append((name, self.result, parameters))
        return text


def twins(source):
    """The legal module for such a source, and the illegal one."""
    legal = routes.compile_glsl(source, "comp", "vulkan1.1")
    text = support.disassemble(legal)
    use = re.search(r"%\S+ = OpConvertFToU %uint (\S+)\n *(\S+) = OpAccessChain (\S+) %all \S+(.*)\n", text)
    held, pointer, pointer_type, further = use.groups()
    if further:
        handle, pick = "%handle", r"\1 = OpAccessChain %handle %all \2"
        declarations = ["%handle = OpTypePointer StorageBuffer %Item"]
        text = text.replace(use[0], f"{pointer} = OpAccessChain {pointer_type} {held}{further}\n")
    else:
        load = re.search(rf"(\S+) = OpLoad (\S+) {pointer}\n", text)
        handle, pick = load[2], rf"\1_p = OpAccessChain {pointer_type} %all \2\n\1 = OpLoad {load[2]} \1_p"
        declarations = []
        text = text.replace(use[0], "").replace(load[0], f"{load[1]} = OpCopyObject {handle} {held}\n")
    # The handle's type has to come before everything that held a double.
    needed = ["%Item" if further else handle]
    for name in needed:
        line = re.search(rf"(?m)^ *{name} = (.*)\n", text)
        needed += re.findall(r"%\w+", line[1])
        declarations.insert(0, line[0])
        text = text.replace(line[0], "")
    text = re.sub(r"(\S+) = OpConvertUToF %double (\S+)", pick, text.replace("%double = OpTypeFloat 64", ""))
    text = re.sub(r"%double\b", handle, text).replace("%void = ", "\n".join([*declarations, "%void = "]), 1)
    return legal, support.call("spirv-as", "--target-env", "vulkan1.1", "-", "-o", "-", stdin=text.encode())
