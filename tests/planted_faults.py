"""Plants one wrong instruction in a module, to see whether a check notices.

A fault may land in code that nothing can reach or observe, so no check catches them all.
"""
import random
import struct
from collections import defaultdict

HEADER_WORDS = 5
TYPE_INT, TYPE_FLOAT, CONSTANT, FUNCTION, SHUFFLE, UNDEFINED_COMPONENT = 21, 22, 43, 54, 79, 2**32 - 1
BOUND = 3  # in the header
TYPE, RESULT, LEFT, RIGHT, FIRST_COMPONENT = range(1, 6)  # in an instruction, after its opcode


def both_ways(*pairs):
    return dict(pairs) | {second: first for first, second in pairs}


SIGNS = both_ways((128, 130), (129, 131))  # OpIAdd and OpISub, OpFAdd and OpFSub
NEGATIONS = both_ways((170, 171), (172, 178), (173, 179), (174, 176), (175, 177),  # of integer comparisons
                      (180, 183), (184, 190), (186, 188))  # and of floats'
ARITHMETIC = {*SIGNS, 132, 133, 136, 142}  # with OpIMul, OpFMul, OpFDiv and OpVectorTimesScalar


class Victim:
    """A module as a list of instructions, each of which is its opcode and then its other words."""

    def __init__(self, module):
        words = memoryview(module).cast("I").tolist()
        self.header, self.code, at = words[:HEADER_WORDS], [], HEADER_WORDS
        while at < len(words):
            length, opcode = divmod(words[at], 1 << 16)
            self.code.append([opcode, *words[at + 1:at + length]])
            at += length
        kinds = {each[1]: each[0] for each in self.code
                 if each[0] in (TYPE_INT, TYPE_FLOAT) and each[2] == 32}
        self.numbers = {each[RESULT]: (kinds[each[TYPE]], each) for each in self.code
                        if each[0] == CONSTANT and each[TYPE] in kinds}

    def nudged(self, constant_id):
        """A new constant: an integer plus one, or nine tenths of a float."""
        kind, (_, type_id, _, bits) = self.numbers[constant_id]
        [real] = struct.unpack("f", struct.pack("I", bits))
        [moved] = struct.unpack("I", struct.pack("f", 0.9 * real if real else 0.1))
        return [CONSTANT, type_id, self.header[BOUND], moved if kind == TYPE_FLOAT else (bits + 1) % 2**32]

    def faults_of(self, instruction):
        """Yields each kind of fault, with the words that it changes and the constants that it adds."""
        opcode = instruction[0]
        if opcode in SIGNS:
            yield "add or subtract", {0: SIGNS[opcode]}, []
        if opcode in NEGATIONS:
            yield "comparison", {0: NEGATIONS[opcode]}, []
        if opcode == SHUFFLE:
            x, y = instruction[FIRST_COMPONENT:][:2]
            if x != y and UNDEFINED_COMPONENT not in (x, y):
                yield "shuffle", {FIRST_COMPONENT: y, FIRST_COMPONENT + 1: x}, []
        for side in (LEFT, RIGHT):
            if opcode in ARITHMETIC and instruction[side] in self.numbers:
                yield "constant", {side: self.header[BOUND]}, [self.nudged(instruction[side])]

    def with_fault(self, place, changes, constants):
        code = list(self.code)
        code[place] = [changes.get(index, word) for index, word in enumerate(code[place])]
        first_function = next(index for index, each in enumerate(code) if each[0] == FUNCTION)
        code[first_function:first_function] = constants
        words = list(self.header)
        words[BOUND] += len(constants)
        for opcode, *rest in code:
            words += [len(rest) + 1 << 16 | opcode, *rest]
        return struct.pack(f"={len(words)}I", *words)


def plant(module, seed):
    """Yields one fault of each kind: the kind, the id of the result that it changes, and the module."""
    victim, places = Victim(module), defaultdict(list)
    for place, instruction in enumerate(victim.code):
        for kind, *fault in victim.faults_of(instruction):
            places[kind].append((place, *fault))
    for kind, candidates in places.items():
        place, *fault = random.Random(f"{seed} {kind}").choice(candidates)
        yield kind, victim.code[place][RESULT], victim.with_fault(place, *fault)
