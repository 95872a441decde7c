"""Makes a compute shader check its own debug information as it runs.

The source marks a point with `debugPrintfEXT("v.1.0", v.m1[0])`: a variable's name and the indices of a uint
in it, and then its true value. It also declares `buffer Lies { uint count; } lies`. Here each DebugValue
becomes a store to what a debugger would show, and each mark adds to `lies` the bits by which that is wrong.
"""
import itertools
from collections import defaultdict, namedtuple

import spirv_rules
import support

# `inlined_at` tells the copies of a variable apart.
Watch = namedtuple("Watch", "function name inlined_at path")
NOTES = ("DebugValue", "DebugDeclare")


class Debugger:
    def __init__(self, binary):
        self.module = module = spirv_rules.Module(binary)
        self.ids = (f"%new{n}" for n in itertools.count())
        self.declarations, self.code = [], []
        self.printf = {i.id for i in module.all("OpExtInstImport") if "DebugPrintf" in i.text}
        self.uint = next(i.id for i in module.all("OpTypeInt") if i.operands == ["32", "0"])
        self.lies = next(i.operands[0] for i in module.all("OpName") if i.operands[1] == '"lies"')
        self.watches = {}  # of each mark
        self.notes = defaultdict(list)  # by function, name and copy
        self.survey()
        # Two variables for each: the value, and a mask that is 0 while none is shown.
        self.shown = {watch: (next(self.ids), next(self.ids)) for watch in self.watches.values()}

    def string(self, name):
        return self.module.by_id[name].operands[0].strip('"')

    def survey(self):
        function = inlined_at = None
        for i in self.module.instructions:
            if i.op == "OpFunction":
                function = i.id
            elif i.op in ("OpLabel", "DebugNoScope", "DebugScope"):
                inlined_at = i.operands[1] if i.op == "DebugScope" and i.operands[1:] else None
            elif i.op in NOTES:
                name = self.string(self.module.by_id[i.operands[0]].operands[0])
                self.notes[function, name, inlined_at].append(i)
            elif self.printf & set(i.text.split()[4:5]):
                name, *path = self.string(i.operands[0]).split(".")
                self.watches[i.id] = Watch(function, name, inlined_at, tuple(map(int, path)))

    def declare(self, text):
        self.declarations.append(f"{(result := next(self.ids))} = {text}")
        return result

    def emit(self, op, *operands, type_=None):
        self.code.append(f"{(result := next(self.ids))} = {op} {type_ or self.uint} {' '.join(operands)}")
        return result

    def constant(self, number):
        return self.declare(f"OpConstant {self.uint} {number}")

    def pointer_into(self, base, path):
        storage_class = self.module.type_of(base).operands[0]
        return self.emit("OpAccessChain", base, *map(self.constant, path),
                         type_=self.declare(f"OpTypePointer {storage_class} {self.uint}"))

    def rest_of_path(self, note, watch):
        """The indices from the note's subject to the watched uint, or None if it is about another member."""
        indices = tuple(map(self.module.integer, note.operands[3:]))
        return watch.path[len(indices):] if watch.path[:len(indices)] == indices else None

    def member(self, value, path):
        """None if it is undefined."""
        made = self.module.by_id[value]
        if made.op == "OpUndef":
            return None
        if path and made.op == "OpCompositeInsert":
            inserted = tuple(map(int, made.operands[2:]))
            if path[:len(inserted)] == inserted:
                return self.member(made.operands[0], path[len(inserted):])
            return self.member(made.operands[1], path)
        return self.emit("OpCompositeExtract", value, *map(str, path)) if path else value

    def follow(self, note):
        for watch, (value, mask) in self.shown.items():
            if note in self.notes[watch[:3]] and (path := self.rest_of_path(note, watch)) is not None:
                member = self.member(note.operands[1], path)
                self.code += [f"OpStore {value} {member}"] * bool(member)
                self.code.append(f"OpStore {mask} {self.constant(0xffffffff if member else 0)}")

    def compare(self, mark):
        watch = self.watches[mark.id]
        shown, mask = (self.emit("OpLoad", variable) for variable in self.shown[watch])
        for note in self.notes[watch[:3]]:
            if note.op == "DebugDeclare" and (path := self.rest_of_path(note, watch)) is not None:
                shown = self.emit("OpLoad", self.pointer_into(note.operands[1], path))
                mask = self.constant(0xffffffff)
        wrong = self.emit("OpBitwiseAnd", self.emit("OpBitwiseXor", shown, mark.operands[1]), mask)
        device, relaxed = self.constant(1), self.constant(0)
        self.emit("OpAtomicIAdd", self.pointer_into(self.lies, [0]), device, relaxed, wrong)

    def text(self, lists_buffers):
        zero, local = self.constant(0), self.declare(f"OpTypePointer Function {self.uint}")
        first_function = function = None
        for i in self.module.instructions:
            if i.op == "OpFunction":
                first_function, function = first_function or len(self.code), i.id
            if i.id in self.watches:
                self.compare(i)
            elif i.op == "DebugValue":
                self.follow(i)
            elif i.op == "OpEntryPoint" and lists_buffers and self.lies not in i.operands:
                self.code.append(f"{i.text} {self.lies}")
            else:
                self.code.append(i.text)
            if i.op == "OpLabel" and function:
                self.code += [f"{variable} = OpVariable {local} Function {zero}"
                              for watch, pair in self.shown.items() if watch.function == function
                              for variable in pair]
                function = None
        return "\n".join([*self.code[:first_function], *self.declarations, *self.code[first_function:]])


def instrument(binary):
    minor_version = binary[5]
    text = Debugger(binary).text(lists_buffers=minor_version >= 4)
    return support.call("spirv-as", "--target-env", f"spv1.{minor_version}", "-", "-o", "-",
                        stdin=text.encode())
