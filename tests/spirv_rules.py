"""Rules that a module can break unseen by spirv-val and by a run on lavapipe.

This reads spirv-dis's text, and shares nothing with hone. Each rule yields the instructions that break it. An
output is held only to the rules that its input keeps, since hone does not mend what it is given.
"""
import functools
import math
import re
import struct
from collections import defaultdict, namedtuple

import support

OPAQUE = ("OpTypeImage", "OpTypeSampler", "OpTypeSampledImage", "OpTypeAccelerationStructureKHR")
CHAINS = ("OpAccessChain", "OpInBoundsAccessChain")
ARITHMETIC_CAPABILITIES = {("OpTypeFloat", "16"): "Float16", ("OpTypeInt", "16"): "Int16",
                           ("OpTypeInt", "8"): "Int8"}
MAKE_STORED_VALUES = ("OpLoad", "OpCopyObject", "OpFConvert", "OpSConvert", "OpUConvert")

# The operations whose meaning has a sign, with how many of their leading operands it applies to.
SIGNED = {"OpSDiv": 2, "OpSRem": 2, "OpSMod": 2, "OpSLessThan": 2, "OpSLessThanEqual": 2, "OpSGreaterThan": 2,
          "OpSGreaterThanEqual": 2, "OpShiftRightArithmetic": 1, "OpConvertSToF": 1, "OpSConvert": 1,
          "OpBitFieldSExtract": 1, "SAbs": 1, "SSign": 1, "SMin": 2, "SMax": 2, "SClamp": 3, "FindSMsb": 1}
UNSIGNED = {"OpUDiv": 2, "OpUMod": 2, "OpULessThan": 2, "OpULessThanEqual": 2, "OpUGreaterThan": 2,
            "OpUGreaterThanEqual": 2, "OpShiftRightLogical": 1, "OpConvertUToF": 1, "OpUConvert": 1,
            "OpBitFieldUExtract": 1, "UMin": 2, "UMax": 2, "UClamp": 3, "FindUMsb": 1}

# `operands` start after the type. An extended instruction's `op` is its own name, such as SMin.
Instruction = namedtuple("Instruction", "id op type operands block text")


class Module:
    def __init__(self, binary):
        self.instructions, self.by_id = [], {}
        self.decorations = defaultdict(dict)
        text = support.call("spirv-dis", "--raw-id", "--no-header", "--no-indent", "--no-color", "-",
                            stdin=binary).decode(errors="replace")
        block = None
        one_word_strings = re.sub(r'("[\w.]*")|"(?:[^"\\]|\\.)*"', lambda found: found[1] or '""', text)
        for line in one_word_strings.splitlines():
            words = line.split()
            result = words[0] if words[1:2] == ["="] else None
            op, *operands = words[2:] if result else words
            block = result if op == "OpLabel" else None if op == "OpFunctionEnd" else block
            typed = result and operands and operands[0] in self.by_id and not op.startswith("OpType")
            type_ = operands.pop(0) if typed else None
            if op == "OpExtInst":
                op, operands = operands[1], operands[2:]
            elif op == "OpDecorate":
                self.decorations[operands[0]][operands[1]] = operands[2:]
            self.instructions.append(Instruction(result, op, type_, operands, block, line))
            self.by_id[result] = self.instructions[-1]
        self.capabilities = {i.operands[0] for i in self.all("OpCapability")}

    def all(self, *ops):
        return [i for i in self.instructions if i.op in ops]

    def type_of(self, value):
        return self.by_id[self.by_id[value].type]

    def scalar(self, type_id):
        """The type of the components of a vector or matrix, or the type itself."""
        type_ = self.by_id[type_id]
        return self.scalar(type_.operands[0]) if type_.op in ("OpTypeVector", "OpTypeMatrix") else type_

    def integer(self, value):
        """What a constant is as an index, which is signed; None if it is no constant."""
        constant = self.by_id[value]
        if constant.op != "OpConstant":
            return 0 if constant.op == "OpConstantNull" else None
        half = 1 << int(self.type_of(value).operands[0]) - 1
        return (int(constant.operands[0]) + half) % (2 * half) - half

    def is_relaxed(self, value):
        return "RelaxedPrecision" in self.decorations[value]

    def floats(self):
        """The 32-bit float constants."""
        texts = [i.operands[0] for i in self.all("OpConstant") if "Float 32" in self.type_of(i.id).text]
        return {math.inf if "p+128" in text else single(float.fromhex(text) if "0x" in text else float(text))
                for text in texts}


def single(number):
    """The nearest 32-bit float."""
    return struct.unpack("f", struct.pack("f", number))[0]


def opaque_values_stay_in_their_block(module):
    """An image, sampler or acceleration structure is used outside the block that loads it."""
    homes = {i.id: i.block for i in module.instructions
             if i.block and i.type and module.by_id[i.type].op in OPAQUE and i.op != "OpImage"}
    for user in module.instructions:
        if user.id in homes and user.op in ("OpPhi", "OpSelect"):
            yield user
        elif user.block and not user.op.startswith("Debug"):
            yield from (user for operand in user.operands if homes.get(operand, user.block) != user.block)


def constant_indices_are_in_range(module):
    """A constant index is negative or past the end."""
    def is_outside(index, type_):
        count = int(type_.operands[1]) if type_.op in ("OpTypeVector", "OpTypeMatrix") else \
            module.integer(type_.operands[1]) if type_.op == "OpTypeArray" else None
        return index is not None and not 0 <= index < (count or math.inf)

    for chain in module.all(*CHAINS):
        type_ = module.by_id[module.type_of(chain.operands[0]).operands[1]]
        for index in map(module.integer, chain.operands[1:]):
            if is_outside(index, type_):
                yield chain
            type_ = module.by_id[type_.operands[index if type_.op == "OpTypeStruct" else 0]]
    for access in module.all("OpVectorExtractDynamic", "OpVectorInsertDynamic"):
        if is_outside(module.integer(access.operands[-1]), module.type_of(access.operands[0])):
            yield access


def stored_types_are_only_stored(module):
    """A 16- or 8-bit type that may only be loaded, stored and converted is made in another way."""
    for value in module.instructions:
        if value.type and value.op not in MAKE_STORED_VALUES:
            scalar = module.scalar(value.type)
            capability = ARITHMETIC_CAPABILITIES.get((scalar.op, *scalar.operands[:1]))
            if capability and capability not in module.capabilities:
                yield value


def operands_have_the_operations_sign(module):
    """An operand's type has not the sign of the operation, and wgpu goes by the type."""
    for table, signedness in ((SIGNED, "1"), (UNSIGNED, "0")):
        for operation in module.all(*table):
            types = [module.scalar(module.by_id[o].type) for o in operation.operands[:table[operation.op]]]
            narrows = operation.op in ("OpSConvert", "OpUConvert") and \
                int(module.scalar(operation.type).operands[0]) < int(types[0].operands[0])
            if not narrows and any(type_.operands[1] != signedness for type_ in types):
                yield operation


def only_32_bits_are_relaxed(module):
    """RelaxedPrecision is on a number that is not 32 bits wide."""
    for value in module.instructions:
        if value.type and module.is_relaxed(value.id):
            scalar = module.scalar(value.type)
            if scalar.op in ("OpTypeInt", "OpTypeFloat") and scalar.operands[0] != "32":
                yield value


def debug_information_is_in_place(module):
    """A DebugDeclare names no variable, or a DebugFunctionDefinition is outside the entry block."""
    for declare in module.all("DebugDeclare"):
        if module.by_id[declare.operands[1]].op not in ("OpVariable", "OpFunctionParameter", "DebugInfoNone"):
            yield declare
    labels = module.all("OpFunction", "OpLabel")
    entries = {label.id for before, label in zip(labels, labels[1:]) if before.op == "OpFunction"}
    yield from (definition for definition in module.all("DebugFunctionDefinition")
                if definition.block not in entries)


def texels_are_volatile(module):
    """An access to a storage image lacks VolatileTexel."""
    return (i for i in module.all("OpImageRead", "OpImageWrite") if "VolatileTexel" not in i.text)


def halves_have_a_rounding_mode(module):
    """A conversion to 16 bits lacks an FPRoundingMode."""
    return (conversion for conversion in module.all("OpFConvert")
            if module.scalar(conversion.type).operands[0] == "16"
            and "FPRoundingMode" not in module.decorations[conversion.id])


def rounded_conversions_are_only_stored(module):
    """A conversion with an FPRoundingMode is used by something other than a store."""
    rounded = {i.id for i in module.all("OpFConvert") if "FPRoundingMode" in module.decorations[i.id]}
    return (i for i in module.instructions if i.block and i.op != "OpStore" and rounded & {*i.operands})


RULES = (opaque_values_stay_in_their_block, constant_indices_are_in_range, stored_types_are_only_stored,
         operands_have_the_operations_sign, only_32_bits_are_relaxed, debug_information_is_in_place,
         texels_are_volatile, halves_have_a_rounding_mode, rounded_conversions_are_only_stored)


def loops_without_a_step(module):
    """A loop's continue block steps no counter, and GLSL ES 1.00 has no other loops."""
    stepping = {i.block for i in module.all("OpIAdd", "OpISub")}
    return (loop for loop in module.all("OpLoopMerge") if loop.operands[1] not in stepping)


class Flow:
    """Where each value's number may come from, through operands, memory and calls, in any order.

    Conditions and indices choose between numbers and do not round them. They are followed only if `choices`.
    """

    def __init__(self, module, choices):
        self.module, self.choices = module, choices
        self.sources = defaultdict(list)
        parameters, function = defaultdict(list), None
        for i in module.instructions:
            function = i.id if i.op == "OpFunction" else function
            if i.op == "OpFunctionParameter":
                parameters[function].append(i.id)
            elif i.op == "OpReturnValue":
                self.sources[function] += i.operands
            elif i.op in ("OpStore", "OpCopyMemory"):
                self.sources[self.variable(i.operands[0])].append(i.operands[1])
            elif i.type and i.op != "OpFunction":
                self.sources[i.id] += i.operands[:1] if i.op in CHAINS and not choices else i.operands
        for call in module.all("OpFunctionCall"):
            for parameter, argument in zip(parameters[call.operands[0]], call.operands[1:]):
                self.sources[parameter].append(argument)
                if module.type_of(argument).op == "OpTypePointer":
                    self.sources[self.variable(argument)].append(parameter)

    def variable(self, pointer):
        made = self.module.by_id[pointer]
        return self.variable(made.operands[0]) if made.op in (*CHAINS, "OpCopyObject") else pointer

    def relaxed_source(self, start):
        """Some relaxed instruction that `start` comes from, or None."""
        seen, waiting = {start}, [start]
        while waiting:
            value = self.module.by_id.get(waiting.pop())
            if not value or not value.type:
                continue
            if self.choices or self.module.scalar(value.type).op != "OpTypeBool":
                if self.module.is_relaxed(value.id):
                    return value
                waiting += set(self.sources[value.id]) - seen
                seen.update(self.sources[value.id])
        return None


def outputs(module):
    """The outputs and buffers, by what names them in the interface."""
    found = {}
    for variable in module.all("OpVariable"):
        place = [(key, *module.decorations[variable.id].get(key, ()))
                 for key in ("DescriptorSet", "Binding", "Location", "Component", "Index", "BuiltIn")]
        if variable.operands[0] in ("Output", "StorageBuffer", "Uniform"):
            found.setdefault((variable.operands[0], *place), []).append(variable.id)
    return {place: variables[0] for place, variables in found.items() if len(variables) == 1}


def spread_precision(before, after):
    """The relaxed instructions that feed an output which nothing relaxed fed before."""
    old_flow, new_flow, old_outputs = Flow(before, choices=True), Flow(after, choices=False), outputs(before)
    found = [new_flow.relaxed_source(variable) for place, variable in outputs(after).items()
             if place in old_outputs and not old_flow.relaxed_source(old_outputs[place])]
    return list(filter(None, found))


def lost_volatile_accesses(before, after):
    """Those in the first block of an entry point are sure to run, so the output needs at least as many."""
    entries = {i.operands[1] for i in before.all("OpEntryPoint")}
    labels = before.all("OpFunction", "OpLabel")
    first_blocks = {label.id for function, label in zip(labels, labels[1:]) if function.id in entries}
    sure = [i for i in before.instructions if i.block in first_blocks and "VolatileTexel" in i.text]
    return sure[sum("VolatileTexel" in i.text for i in after.instructions):]


def lines_of_effects(module):
    """The instructions that no pass makes anew, by their opcode and their line."""
    found, line = {}, None
    for i in module.instructions:
        if i.op in ("OpLine", "DebugLine"):
            line = i.operands[1] if i.op == "OpLine" else str(module.integer(i.operands[1]))
        elif i.op in ("OpLabel", "OpNoLine", "DebugNoLine"):
            line = None
        elif line and re.match("OpAtomic|OpImage(Sample|Fetch|Gather|Read|Write)|Op.*Barrier", i.op):
            found[i.op, line] = i
    return found


def moved_lines(before, after):
    new = lines_of_effects(after)
    old = new and lines_of_effects(before)
    return [instruction for key, instruction in new.items() if key not in old]


@functools.lru_cache(maxsize=2)
def read(binary):
    return Module(binary)


def broken(before, after):
    """A (rule, instruction) for each rule that the binary `after` breaks and `before` keeps."""
    output = read(after)
    found = [(rule.__doc__, first.text) for rule in RULES
             if (first := next(rule(output), None)) and not any(rule(read(before)))]
    if output.all("OpLine", "DebugLine"):
        found += [("An instruction has another statement's line.", first.text)
                  for first in moved_lines(read(before), output)[:1]]
    if "VulkanMemoryModel" in output.capabilities:
        found += [("A volatile access has gone.", first.text)
                  for first in lost_volatile_accesses(read(before), output)[:1]]
    if any("RelaxedPrecision" in each for each in output.decorations.values()):
        spread = "RelaxedPrecision has spread to an output that had full precision."
        found += [(spread, first.text) for first in spread_precision(read(before), output)[:1]]
    return found
