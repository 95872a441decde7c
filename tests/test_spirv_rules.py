"""Each rule of spirv_rules.py passes a module that keeps it, and names an edit that breaks it."""
import unittest

import spirv_rules
import support

MODULE = """OpCapability Shader
OpCapability StorageBuffer16BitAccess
OpCapability VulkanMemoryModel
%glsl = OpExtInstImport "GLSL.std.450"
%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %image %row %colour
%file = OpString "shader"
OpDecorate %narrow FPRoundingMode RTZ
OpDecorate %colour Location 0
OpDecorate %rough RelaxedPrecision
%void = OpTypeVoid
%action = OpTypeFunction %void
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%half = OpTypeFloat 16
%float = OpTypeFloat 32
%one = OpConstant %int 1
%minus_one = OpConstant %int -1
%two = OpConstant %uint 2
%Image = OpTypeImage %float 2D 0 0 0 1 Unknown
%Row = OpTypeArray %half %two
%to_image = OpTypePointer UniformConstant %Image
%to_row = OpTypePointer StorageBuffer %Row
%to_half = OpTypePointer StorageBuffer %half
%to_float = OpTypePointer Output %float
%image = OpVariable %to_image UniformConstant
%row = OpVariable %to_row StorageBuffer
%colour = OpVariable %to_float Output
%main = OpFunction %void None %action
%entry = OpLabel
%definition = OpExtInst %void %debug DebugFunctionDefinition %one %main
%early = OpLoad %Image %image
OpLine %file 7 0
%texel = OpImageRead %float %early %one VolatileTexel
OpBranch %next
%next = OpLabel
%declare = OpExtInst %void %debug DebugDeclare %one %colour %one
%late = OpLoad %Image %image
%levels = OpImageQueryLevels %int %late
%least = OpExtInst %int %glsl SMin %levels %one
%element = OpAccessChain %to_half %row %one
%stored = OpLoad %half %element
%wide = OpFConvert %float %stored
%rough = OpFMul %float %wide %wide
%fine = OpFMul %float %wide %wide
OpStore %colour %fine
%narrow = OpFConvert %half %wide
OpStore %element %narrow
OpReturn
OpFunctionEnd
"""
EDITS = [("Levels %int %late", "Levels %int %early", "outside the block"),
         ("%row %one", "%row %two", "past the end"),
         ("%row %one", "%row %minus_one", "negative"),
         ("OpLoad %half %element", "OpUndef %half", "only be loaded"),
         ("SMin %levels %one", "SMin %levels %two", "sign"),
         ("SMin", "UMin", "sign"),
         (" VolatileTexel", "", "lacks VolatileTexel"),
         ("OpImageRead %float %early %one VolatileTexel", "OpUndef %float", "has gone"),
         ("%narrow FPRoundingMode RTZ", "%narrow NoContraction", "lacks an FPRoundingMode"),
         ("OpStore %element %narrow", "%again = OpFConvert %float %narrow", "other than a store"),
         ("%file 7", "%file 8", "another statement's line"),
         ("%rough Relaxed", "%stored Relaxed", "not 32 bits"),
         ("OpStore %colour %fine", "OpStore %colour %rough", "has spread"),
         ("%rough Relaxed", "%wide Relaxed", "has spread"),
         ("%one %colour %one", "%one %two %one", "names no variable"),
         ("DebugDeclare %one %colour %one", "DebugFunctionDefinition %one %main", "outside the entry block")]


def assembled(text):
    return support.compile_text(text, "spvasm")


class Rules(unittest.TestCase):
    def test_each_edit_breaks_its_rule(self):
        sound = assembled(MODULE)
        for old, new, complaint in EDITS:
            with self.subTest(new):
                self.assertIn(complaint, str(spirv_rules.broken(sound, assembled(MODULE.replace(old, new)))))

    def test_what_the_input_breaks_is_excused(self):
        edited = assembled(MODULE.replace("SMin", "UMin").replace("%colour %fine", "%colour %rough"))
        self.assertEqual(spirv_rules.broken(edited, edited), [])
