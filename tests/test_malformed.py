"""Malformed modules of the kinds that the fuzzer has found. Each is refused with its cause."""
import struct
import unittest

import support

TEMPLATE = """OpCapability Shader
%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%pair = OpTypeStruct %uint %uint
%unary = OpTypeFunction %uint %uint
%one = OpConstant %uint 1
{declarations}
%main = OpFunction %void None %action
%entry = OpLabel
{body}
OpReturn
OpFunctionEnd
%identity = OpFunction %uint None %unary
%x = OpFunctionParameter %uint
%start = OpLabel
OpReturnValue %x
OpFunctionEnd
"""


def raw(opcode, operands):
    """An instruction that spirv-as would not take by name."""
    first = struct.unpack("<I", struct.pack("<HH", opcode, 1 + len(operands.split())))[0]
    return f"!{first} {operands}"


OP_SPEC_CONSTANT = 50

# The cause, the declarations and the body.
CASES = [
    ("type does not fit the constant", raw(OP_SPEC_CONSTANT, "%pair %k !7"), ""),
    ("type does not fit the constant", "%k = OpSpecConstantTrue %uint", ""),
    ("does not fit the constant's width", raw(OP_SPEC_CONSTANT, "%uint %k !7 !7"), ""),
    ("a function is used as a value", "", "%sum = OpIAdd %uint %one %identity"),
    ("a function is used as a value", "%k = OpConstantComposite %pair %one %identity", ""),
    ("a function is used as a value", "", "%call = OpFunctionCall %uint %main %identity"),
    ("an argument has the wrong type", "", "%call = OpFunctionCall %uint %identity %identity"),
    ("a function is used as a value", "OpDecorateId %k AlignmentId %identity\n%k = OpUndef %uint", ""),
    ("names another function", "", "%note = OpExtInst %void %debug DebugFunctionDefinition %one %identity"),
    ("refers to a value or a function", "", "%note = OpExtInst %void %debug DebugScope %identity"),
]


class Malformed(unittest.TestCase):
    def test_each_is_refused(self):
        for cause, declarations, body in CASES:
            with self.subTest(declarations + body):
                module = support.compile_text(TEMPLATE.format(declarations=declarations, body=body), "spvasm")
                done = support.attempt(support.HONE, "opt", "--freeze-spec-const", "-o", "-", stdin=module)
                self.assertEqual((done.returncode, done.stdout), (1, b""))
                self.assertIn(cause, done.stderr.decode())
