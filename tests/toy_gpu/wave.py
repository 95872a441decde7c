"""A wave: invocations that run in step, each with a place of its own in the program. Those that are furthest
behind run next, so they meet again where their paths do.

A scalar register is one for the whole wave, so writing it changes it for the invocations that are waiting
too, and it is a fault if those that write it disagree. That puts hone's divergence analysis to the test.
"""
import functools
from collections import defaultdict, namedtuple

from .arithmetic import operation
from .bindings import ADDRESS, Fault

LANES = 4
MOST_STEPS = 5_000_000
LOCATION_SIZE = 16

# As in "atomic.iadd.32 v1, ...", whose name is "atomic" and whose action is "iadd".
Instruction = namedtuple("Instruction", "name action bits operands text")


def parse(text):
    opcode, _, operands = text.partition(" ")
    name, *rest = opcode.split(".")
    bits = int(rest.pop()) if rest and rest[-1].isdigit() else 0
    return Instruction(name, "".join(rest), bits, operands.split(", ") if operands else [], text)


class Program:
    def __init__(self, assembly):
        self.code, self.labels, settings = [], {}, {}
        for line in map(str.strip, assembly.splitlines()):
            if line.endswith(":"):
                self.labels[line[:-1]] = len(self.code)
            elif line.startswith("."):
                name, _, numbers = line[1:].partition(" ")
                settings[name] = [int(number) for number in numbers.split(",")]
            else:
                self.code.append(parse(line))
        self.workgroup, [self.shared], [self.scratch] = map(settings.get, ("workgroup", "shared", "scratch"))


class Invocation:
    def __init__(self, program, inputs):
        self.at, self.is_killed = 0, False
        self.registers, self.inputs = {}, inputs
        self.outputs = defaultdict(lambda: bytearray(16 * LOCATION_SIZE))
        self.scratch = bytearray(b"\xa5" * program.scratch)


class Wave:
    def __init__(self, program, bindings, shared, invocations):
        self.program, self.bindings, self.shared, self.lanes = program, bindings, shared, invocations
        self.scalars, self.active = {}, []

    def run(self):
        """Yields at each barrier."""
        running = self.lanes
        for _ in range(MOST_STEPS):
            at = min(lane.at for lane in running)
            self.active = [lane for lane in running if lane.at == at]
            inst = self.program.code[at]
            for lane in self.active:
                lane.at += 1
            if inst.name in ("halt", "kill"):
                for lane in self.active:
                    lane.is_killed = inst.name == "kill"
                running = [lane for lane in running if lane not in self.active]
                if not running:
                    return
            elif inst.name == "barrier":
                yield
            else:
                try:
                    getattr(self, "do_" + inst.name, self.calculate)(inst, *inst.operands)
                except Fault as fault:
                    raise Fault(f"{inst.text}: {fault}") from None
        raise Fault("the program does not end")

    # Operands. A register that was never written stands for an undefined value.

    def read(self, lane, operand):
        if operand[0] == "0":
            return int(operand, 16)
        if operand[0] == "{":
            return tuple(self.read(lane, part) for part in operand[1:-1].split())
        name, _, part = operand.partition(".")
        value = (self.scalars if name[0] == "s" else lane.registers).get(name, 0)
        return value[int(part)] if part else value

    def read_all(self, lane, operands):
        return [self.read(lane, operand) for operand in operands]

    def write(self, register, values):
        """Takes a value for each active invocation."""
        if register[0] == "v":
            for lane, value in zip(self.active, values):
                lane.registers[register] = value
        elif len(set(values)) == 1:
            self.scalars[register] = values[0]
        else:
            raise Fault(f"a scalar register is given {values}")

    def calculate(self, inst, to, *sources):
        function = operation(inst.name, inst.bits or 32)
        if not function:
            raise Fault("there is no such instruction")
        self.write(to, [function(*self.read_all(lane, sources)) for lane in self.active])

    # Flow

    def do_jump(self, _, label):
        for lane in self.active:
            lane.at = self.program.labels[label]

    def do_jump_if(self, inst, label, test):
        for lane in self.active:
            if bool(self.read(lane, test)) == (inst.name == "jump_if"):
                lane.at = self.program.labels[label]

    do_jump_unless = do_jump_if

    def do_fence(self, _):
        """Every access already takes effect at once."""

    # Memory

    def memory(self, lane, operand):
        kind, *numbers = operand.split(":")
        if kind in ("buffer", "uniform"):
            return self.bindings.buffer(int(numbers[1]))
        if kind in ("input", "output"):
            return getattr(lane, kind + "s")[numbers[0]]
        return {"shared": self.shared, "scratch": lane.scratch, "push": ADDRESS.to_bytes(8, "little"),
                "global": self.bindings.buffer(0)}[kind]

    def place(self, lane, bits, operand, element, offset):
        """A view of the bytes that an access names."""
        memory, size = self.memory(lane, operand), bits // 8
        element, offset = self.read_all(lane, (element, offset))
        if operand.startswith("global"):
            element, offset = 0, (element << 32 | offset) - ADDRESS
        if element or offset % min(size, 4) or not 0 <= offset <= len(memory) - size:
            raise Fault(f"there is nothing at byte {offset} of element {element}")
        return memoryview(memory)[offset:offset + size]

    def do_load(self, inst, to, *address):
        if address[0].startswith("descriptor"):
            self.write(to, [self.bindings.descriptor(int(address[0].split(":")[2]))] * len(self.active))
        else:
            self.write(to, [int.from_bytes(self.place(lane, inst.bits, *address), "little")
                            for lane in self.active])

    def do_store(self, inst, *operands):
        *address, value = operands
        for lane in self.active:
            place = self.place(lane, inst.bits, *address)
            place[:] = self.read(lane, value).to_bytes(len(place), "little")

    def do_buffer_size(self, _, to, memory, *address):
        self.write(to, [len(self.memory(lane, memory)) for lane in self.active])

    def do_atomic(self, inst, *operands):
        to, *operands = ("v0", *operands) if inst.action == "store" else operands
        change = {"load": lambda old: old, "store": lambda old, new: new, "swap": lambda old, new: new,
                  "swap_if": lambda old, new, wanted: new if old == wanted else old}.get(inst.action)
        change, before = change or operation(inst.action, inst.bits), []
        for lane in self.active:
            word = self.place(lane, inst.bits, *operands[:3]).cast("I")
            before.append(word[0])
            word[0] = change(word[0], *self.read_all(lane, operands[3:]))
        self.write(to, before)

    def do_image(self, inst, *operands):
        if not hasattr(self.bindings, inst.action):
            raise Fault("no image that is bound can do that")
        to, *operands = ("v0", *operands) if inst.action == "store" else operands
        plain = [operand for operand in operands if "=" not in operand]
        named = [operand.split("=") for operand in operands if "=" in operand]
        self.write(to, [getattr(self.bindings, inst.action)(
            *self.read_all(lane, plain), **{name: self.read(lane, value) for name, value in named})
            for lane in self.active])

    def do_wave(self, inst, to, *sources):
        values = [self.read(lane, sources[0]) for lane in self.active] if sources else []
        if inst.action == "elect":
            self.write(to, [lane is self.active[0] for lane in self.active])
        elif inst.action == "shuffle":
            self.write(to, [self.read(self.lanes[self.read(lane, sources[1])], sources[0])
                            for lane in self.active])
        elif inst.action == "count":
            self.write(to, [(ballot[0] % (1 << LANES)).bit_count() for ballot in values])
        elif inst.action == "ballot":
            votes = sum(value << self.lanes.index(lane) for lane, value in zip(self.active, values))
            self.write(to, [(votes, 0, 0, 0)] * len(values))
        else:
            join = (lambda first, _: first) if inst.action == "first" else operation(inst.action, inst.bits)
            self.write(to, [functools.reduce(join, values)] * len(values))
