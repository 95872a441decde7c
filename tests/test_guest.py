"""Gives guest/guest.c its modules: the project's shaders, and some that are very deep or very sparse."""
import resource
import struct
import unittest

import support
from shader_case import Case, all_paths

PREAMBLE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %cell
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%t0 = OpTypeInt 32 0
%k0 = OpConstant %t0 1
%order = OpConstant %t0 0x108 ; AcquireRelease, WorkgroupMemory
%shared = OpTypePointer Workgroup %t0
%cell = OpVariable %shared Workgroup
"""


def shader(declarations="", variables="", body=""):
    return support.compile_text(f"""{PREAMBLE}{declarations}
        %main = OpFunction %void None %action
        %entry = OpLabel
        {variables}
        %x0 = OpLoad %t0 %cell
        {body}
        OpReturn
        OpFunctionEnd""", "spvasm")


def repeat(template, numbers):
    """`template` for each number n, where m is the one before."""
    return "".join(template.format(n=n, m=n - 1) + "\n" for n in numbers)


def nested(opening, closing):
    return lambda depth: shader(body=repeat(opening, range(depth)) + "OpStore %cell %k0\n" +
                                repeat(closing, reversed(range(depth))))


def nested_types(kind):
    return lambda depth: shader(
        repeat(f"%t{{n}} = {kind}\n%k{{n}} = OpConstantComposite %t{{n}} %k{{m}}", range(1, depth + 1)) +
        f"%outer = OpTypePointer Function %t{depth}\n%inner = OpTypePointer Function %t0\n"
        "%zero = OpConstant %t0 0", f"%v = OpVariable %outer Function %k{depth}",
        f"%p = OpAccessChain %inner %v{' %zero' * depth}\n%y = OpLoad %t0 %p\nOpStore %cell %y")


def call_chain(depth):
    function = "%f{n} = OpFunction %void None %action\n%l{n} = OpLabel\n%s\nOpReturn\nOpFunctionEnd"
    return shader(repeat(function.replace("%s", "OpStore %cell %k0"), [0]) +
                  repeat(function.replace("%s", "%c{n} = OpFunctionCall %void %f{m}"), range(1, depth + 1)),
                  body=f"%c = OpFunctionCall %void %f{depth}")


def calls_in_branches(depth):
    """Shallow until it is inlined."""
    function = """%f{n} = OpFunction %void None %action
        %l{n} = OpLabel
        %y{n} = OpAtomicIIncrement %t0 %cell %k0 %zero
        %b{n} = OpULessThan %bool %k0 %y{n}
        OpSelectionMerge %end{n} None
        OpBranchConditional %b{n} %in{n} %end{n}
        %in{n} = OpLabel
        %c{n} = OpFunctionCall %void %f{m}
        OpBranch %end{n}
        %end{n} = OpLabel
        OpReturn
        OpFunctionEnd"""
    return shader("%zero = OpConstant %t0 0\n%f0 = OpFunction %void None %action\n%l0 = OpLabel\nOpReturn\n"
                  "OpFunctionEnd\n" + repeat(function, range(1, depth + 1)),
                  body=f"%c = OpFunctionCall %void %f{depth}")


def value_chain(step):
    return lambda depth: shader(body=repeat(step, range(1, depth + 1)) + f"OpStore %cell %x{depth}")


def spec_chain(depth):
    return shader("%s0 = OpSpecConstant %t0 3\n" +
                  repeat("%s{n} = OpSpecConstantOp %t0 IMul %s{m} %s{m}", range(1, depth + 1)),
                  body=f"OpStore %cell %s{depth}")


DEEP_SHAPES = {
    "ifs": nested("%y{n} = OpLoad %t0 %cell\n%b{n} = OpULessThan %bool %y{n} %x0\nOpStore %cell %x0\n"
                  "OpMemoryBarrier %k0 %order\nOpSelectionMerge %end{n} None\n"
                  "OpBranchConditional %b{n} %in{n} %end{n}\n%in{n} = OpLabel",
                  "OpBranch %end{n}\n%end{n} = OpLabel"),
    "loops": nested("OpBranch %top{n}\n%top{n} = OpLabel\n%y{n} = OpLoad %t0 %cell\n"
                    "%b{n} = OpULessThan %bool %y{n} %x0\nOpLoopMerge %end{n} %next{n} None\n"
                    "OpBranchConditional %b{n} %in{n} %end{n}\n%in{n} = OpLabel",
                    "OpBranch %next{n}\n%next{n} = OpLabel\nOpBranch %top{n}\n%end{n} = OpLabel"),
    "structs": nested_types("OpTypeStruct %t{m}"),
    "arrays": nested_types("OpTypeArray %t{m} %k0"),
    "calls": call_chain,
    "calls_in_branches": calls_in_branches,
    "products": value_chain("%x{n} = OpIMul %t0 %x{m} %x{m}"),
    "phis": value_chain("%b{n} = OpULessThan %bool %k0 %x{m}\nOpSelectionMerge %end{n} None\n"
                        "OpBranchConditional %b{n} %in{n} %out{n}\n%in{n} = OpLabel\nOpStore %cell %x{m}\n"
                        "OpBranch %end{n}\n%out{n} = OpLabel\nOpBranch %end{n}\n%end{n} = OpLabel\n"
                        "%x{n} = OpPhi %t0 %x{m} %in{n} %x0 %out{n}"),
    "spec_operations": spec_chain,
}


class Guest(support.FolderTest):
    def run_guest(self, pattern, modules):
        paths = [self.folder / f"{i}.spv" for i in range(len(modules))]
        for path, module in zip(paths, modules):
            path.write_bytes(module)
        stack_kib = 1024 if support.SANITIZED else 256  # a sanitizer's frames are larger
        self.assertIn(b"OK ]", support.call(support.BUILD / "guest", pattern, stack_kib, *paths))

    def test_on_the_projects_shaders(self):
        paths = [*support.EXAMPLES.iterdir(), *all_paths()]
        self.run_guest("*", [Case(path).compile() for path in paths if path.name != "inline_budget.comp"])

    def test_deep_modules_fit_a_small_stack_or_are_refused(self):
        for name, shape in DEEP_SHAPES.items():
            with self.subTest(name):
                modules = [shape(depth) for depth in (30, 63, 127, 250, 1000, 10000)]
                support.validate(modules[0])
                support.validate(support.optimize(modules[0], "--strict"))
                for module in modules[1:]:
                    done = support.attempt(support.HONE, "opt", "-", "-o", "-", stdin=module)
                    self.assertRegex(done.stderr, rb"limit" if done.returncode else rb"^$")
                self.run_guest("small_stack*", modules)


@unittest.skipIf(support.SANITIZED, "a sanitizer needs a vast address space")
class SmallFilesNeedLittleMemory(unittest.TestCase):
    def optimize(self, module):
        most = 8 << 20
        return support.attempt(support.HONE, "opt", "-", "-o", "-", stdin=module,
                               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (most, most)))

    def test_with_a_huge_id_bound(self):
        module = shader(body="OpStore %cell %k0")
        with_bound = [module[:12] + struct.pack("<I", bound) + module[16:] for bound in (4194303, 0xFFFFFFFF)]
        self.assertEqual(self.optimize(with_bound[0]).stdout, support.optimize(module))
        self.assertNotIn(b"memory", self.optimize(with_bound[1]).stderr)

    def test_with_a_huge_array(self):
        done = self.optimize(shader(
            "%many = OpConstant %t0 2000000000\n%array = OpTypeArray %t0 %many\n"
            "%none = OpConstantNull %array\n"
            "%outer = OpTypePointer Function %array\n%inner = OpTypePointer Function %t0",
            "%v = OpVariable %outer Function %none",
            "%p = OpAccessChain %inner %v %k0\nOpStore %p %x0\n%all = OpLoad %array %v\n"
            "%y = OpCompositeExtract %t0 %all 7\nOpStore %cell %y"))
        self.assertEqual(done.stderr, b"")
        support.validate(done.stdout)
