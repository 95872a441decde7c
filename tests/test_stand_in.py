"""The library that stands in for libSPIRV-Tools-opt, under the compilers that link the real one."""
import ctypes
import os
import re
import struct
import unittest
from pathlib import Path

import lavapipe
import support
from support import BUILD, EXAMPLES, ROOT, compile_text, disassemble, validate

PREFIX = Path(os.environ.get("HONE_SPIRV_TOOLS", ""))
LIBRARY = BUILD / "stand-in" / "libSPIRV-Tools-opt.so"
ERROR, WARNING, INTERNAL_ERROR = 2, 3, -1

GLSL = """#version 450
layout(local_size_x = 1) in;
layout(constant_id = 3) const uint SCALE = 5;
layout(binding = 0) buffer Data { uint values[]; };
layout(binding = 7) buffer Spare { uint spare; };
uint part(uint x) { return x / 8u; }
void main() { values[0] = part(values[1]) * SCALE; }
"""
HLSL = """
RWStructuredBuffer<uint> values : register(u0);
Texture2D<uint> picture : register(t1);
struct Source { Texture2D<uint> picture; uint scale; };
uint weigh(Source source, uint x) { return source.picture.Load(int3(x, 0, 0)) * source.scale; }
[numthreads(1, 1, 1)] void main() {
    Source source = {picture, 3};
    values[0] = weigh(source, values[1]);
}
"""


def setUpModule():
    if support.SANITIZED or not os.environ.get("HONE_SPIRV_TOOLS"):
        raise unittest.SkipTest("the stand-in is built only with HONE_SPIRV_TOOLS, and no sanitizer")


def with_unknown_instruction(module):
    return module + struct.pack("=I", 1 << 16 | 0x3FF)


class Compilers(support.FolderTest):
    def setUp(self):
        super().setUp()
        if not (PREFIX / "bin" / "glslc").exists():
            self.skipTest(f"{PREFIX} has no glslc")
        (self.folder / "a.comp").write_text(GLSL)
        (self.folder / "b.comp").write_text(HLSL)

    def attempt(self, command, **variables):
        program, *arguments = command.split()
        return support.attempt(PREFIX / "bin" / program, *arguments, "-o", "out.spv", cwd=self.folder,
                               env={**os.environ, "LD_PRELOAD": str(LIBRARY), **variables})

    def compile(self, command, **variables):
        done = self.attempt(command, **variables)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn(b"hone:", done.stderr)  # glslang goes on after the optimiser fails
        module = (self.folder / "out.spv").read_bytes()
        validate(module)
        return module

    def test_each_gives_what_hone_does(self):
        for source in self.folder / "a.comp", *EXAMPLES.iterdir():
            for compiler, level, flags in (("glslc", "-O", ["--strip-debug"]),
                                           ("glslc", "-Os", ["--strip-debug"]), ("glslang -V", "-Os", [])):
                with self.subTest(f"{compiler} {level} {source.name}"):
                    plain = self.compile(f"{compiler} {source}")
                    self.assertEqual(self.compile(f"{compiler} {source} {level}"),
                                     support.optimize(plain, level, "--trim-interface", *flags))

    def test_the_output_runs(self):
        self.assertEqual(lavapipe.run(self.compile("glslc -O a.comp"), [0, 80]), [50, 80])

    def test_hlsl_is_legalised(self):
        self.attempt("glslang -V -D -e main -Od b.comp")
        with self.assertRaises(support.ToolFailure):
            validate((self.folder / "out.spv").read_bytes())
        for command in ("glslc -x hlsl", "glslc -x hlsl -O", "glslang -V -D -e main",
                        "glslang -V -D -e main -Os"):
            with self.subTest(command):
                self.assertIn("OpImageFetch", disassemble(self.compile(f"{command} b.comp")))

    def test_unused_resources_go_unless_they_are_preserved(self):
        (self.folder / "b.comp").write_text("SamplerState spare : register(s7);" + HLSL)
        for command in "glslc -O a.comp", "glslc -O -x hlsl b.comp":
            self.assertNotIn("Binding 7", disassemble(self.compile(command)))
            self.assertIn("Binding 7", disassemble(self.compile(f"{command} -fpreserve-bindings")))

    def test_the_environment_disables_passes_and_rules(self):
        self.assertNotIn("OpUDiv", disassemble(self.compile("glslc -O a.comp")))
        self.assertIn("OpUDiv", disassemble(self.compile("glslc -O a.comp", HONE_DISABLE="rules")))
        trace = support.attempt(support.HONE, "opt", "--trace", "-", "-o", "-", stdin=compile_text(GLSL))
        [rule] = re.findall(r"(?m)^(\S+): udiv", trace.stderr.decode())
        self.assertIn("OpUDiv", disassemble(self.compile("glslc -O a.comp", HONE_DISABLE_RULES=rule)))

    def test_an_error_reaches_the_user(self):
        done = self.attempt("glslc -O a.comp", HONE_DISABLE="inlien")
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr.decode(), "hone: .*inlien")


class Binary(ctypes.Structure):
    _fields_ = [("code", ctypes.c_void_p), ("word_count", ctypes.c_size_t)]


class CInterface(unittest.TestCase):
    CONSUMER = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_char_p)

    @classmethod
    def setUpClass(cls):
        cls.core = ctypes.CDLL(str(PREFIX / "lib" / "libSPIRV-Tools.so"))  # first, for its C++ library
        cls.library = ctypes.CDLL(str(LIBRARY))
        cls.module = compile_text(GLSL)

    @staticmethod
    def make(function, *arguments):
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    def options(self, maker=None, **settings):
        maker = maker or self.library
        options = self.make(maker.spvOptimizerOptionsCreate)
        self.addCleanup(maker.spvOptimizerOptionsDestroy, options)
        for name, value in settings.items():
            getattr(maker, "spvOptimizerOptionsSet" + name)(options, value)
        return options

    def run_flags(self, *flags, module=None, options=None, register="spvOptimizerRegisterPassesFromFlags"):
        """Returns the module or None, and keeps the messages in `self.said`."""
        module = self.module if module is None else module
        self.said = []
        consumer = self.CONSUMER(lambda level, _, __, text: self.said.append((level, text.decode())))
        optimizer = self.make(self.library.spvOptimizerCreate, 0)
        self.addCleanup(self.library.spvOptimizerDestroy, optimizer)
        self.library.spvOptimizerSetMessageConsumer(optimizer, consumer)
        function = getattr(self.library, register)
        function.restype = ctypes.c_bool
        if not function(optimizer, (ctypes.c_char_p * len(flags))(*map(str.encode, flags)),
                        ctypes.c_size_t(len(flags))):
            return None
        binary = ctypes.POINTER(Binary)()
        status = self.library.spvOptimizerRun(optimizer, module, ctypes.c_size_t(len(module) // 4),
                                              ctypes.byref(binary), options or self.options())
        self.assertEqual(status, 0 if binary else INTERNAL_ERROR)
        if not binary:
            return None
        self.addCleanup(self.core.spvBinaryDestroy, binary)
        return ctypes.string_at(binary.contents.code, binary.contents.word_count * 4)

    def assert_said(self, level, pattern):
        [(said_level, text)] = self.said
        self.assertEqual(said_level, level)
        self.assertRegex(text, pattern)

    def test_no_pass_changes_nothing(self):
        self.assertEqual(self.run_flags(), self.module)

    def test_what_is_unused_stays_if_anything_may_ask_for_that(self):
        self.assertNotIn("Binding 7", disassemble(self.run_flags("-O")))
        for how in ({"options": self.options(PreserveBindings=True)},
                    {"options": self.options(self.core)},
                    {"register": "spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface"}):
            for flag in "-O", "--legalize-hlsl":
                with self.subTest(flag, **how):
                    self.assertIn("Binding 7", disassemble(self.run_flags(flag, **how)))

    def test_the_passes_with_which_an_older_glslang_legalises(self):
        module = compile_text(HLSL, "comp", "-D", "-e", "main", "-Od", target="vulkan1.0")
        with self.assertRaises(support.ToolFailure):
            validate(self.run_flags("--inline-entry-points-exhaustive", module=module))
        validate(self.run_flags("--inline-entry-points-exhaustive", "--interpolate-fixup", module=module))

    def test_an_unused_constant_stays_on_request(self):
        module = compile_text(GLSL.replace("* SCALE", ""))
        options = self.options(PreserveSpecConstants=True)
        self.assertIn("SpecId", disassemble(self.run_flags("-O", module=module, options=options)))

    def test_order_counts_where_it_changes_the_meaning(self):
        default, freeze = "--set-spec-const-default-value=3:7", "--freeze-spec-const"
        self.assertEqual(lavapipe.run(self.run_flags(default, freeze, "-O"), [0, 80]), [70, 80])
        self.assertEqual(lavapipe.run(self.run_flags(freeze, default, "-O"), [0, 80]), [50, 80])
        floats = support.compile_file(EXAMPLES / "lighting.frag")
        relax, convert = "--relax-float-ops", "--convert-relaxed-to-half"
        self.assertIn("OpTypeFloat 16", disassemble(self.run_flags(relax, convert, module=floats)))
        self.assertNotIn("OpTypeFloat 16", disassemble(self.run_flags(convert, relax, module=floats)))

    def test_a_flag_that_is_not_done_is_refused(self):
        for flag in "--graphics-robust-access", "--no-such-pass", "--preserve-bindings", "-x", "":
            self.assertIsNone(self.run_flags("-O", flag))
            self.assert_said(ERROR, f"^hone: .*{flag}")

    def test_every_pass_stands_for_a_flag_that_hone_knows(self):
        flags = re.findall(r'"(--[\w-]+\w)"', (ROOT / "stand-in" / "passes.cpp").read_text())
        self.assertGreater(len(flags), 70)
        for flag in flags:
            if self.run_flags(flag) is None:
                self.assert_said(ERROR, f"{flag}: hone does not")

    def test_a_bad_module_is_an_error(self):
        for module in b"", self.module[:100], b"not SPIR-V, but long enough to have a header":
            self.assertIsNone(self.run_flags("-O", module=module))
            self.assert_said(ERROR, "^hone: .")

    def test_a_newer_module_is_copied_only_if_nothing_else_was_asked(self):
        newer = with_unknown_instruction(self.module)
        self.assertEqual(self.run_flags("--ccp", module=newer), newer)
        self.assert_said(WARNING, "1023")
        self.assertIsNone(self.run_flags("--strip-debug", module=newer))
        self.assert_said(ERROR, "1023")

    def test_the_bound_on_ids(self):
        self.assertIsNone(self.run_flags("-O", options=self.options(MaxIdBound=10)))
        self.assert_said(ERROR, "more ids")


class CppInterface(support.FolderTest):
    def caller(self, module, *arguments):
        return support.attempt(BUILD / "stand_in_caller", *arguments, stdin=module)

    def test_it_has_every_function_of_the_optimizer(self):
        def exported(library):
            return set(support.call("nm", "-DCj", "--defined-only", library).decode().splitlines())

        ours = exported(LIBRARY)
        wanted = {name for name in exported(PREFIX / "lib" / LIBRARY.name)
                  if re.match(r"spvOptimizer|spvtools::(Optimizer::|Create)", name)}
        self.assertGreater(len(wanted), 100)
        self.assertEqual(sorted(wanted - ours), [])
        self.assertEqual([name for name in ours if not name.startswith(("spvOptimizer", "spvtools::"))], [])

    def test_across_stages(self):
        vertex = compile_text("""#version 450
            layout(location = 0) in vec4 place;
            layout(location = 0) out vec4 unread;
            layout(location = 1) out vec4 colour;
            void main() { gl_Position = place; unread = sin(place); colour = cos(place); }""", "vert")
        (self.folder / "next.spv").write_bytes(compile_text("""#version 450
            layout(location = 1) in vec4 colour;
            layout(location = 0) out vec4 result;
            void main() { result = colour; }""", "frag"))
        done = self.caller(vertex, "link", self.folder / "next.spv")
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        validate(done.stdout)
        self.assertEqual(re.findall(r"\b(Sin|Cos|unread)\b", disassemble(done.stdout)), ["Cos"])

    def test_defaults_as_bits(self):
        module = compile_text("""#version 450
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(constant_id = 0) const int16_t A = 1s;
            layout(constant_id = 1) const float B = 1.0;
            layout(constant_id = 2) const bool C = false;
            void main() {}""")
        for spec_id, bits, wanted in ((0, "0xfffffffe", "%short -2"), (1, "0x3f000000", "%float 0.5"),
                                      (2, "4", "OpSpecConstantTrue"), (9, "4", "OpSpecConstantFalse")):
            self.assertIn(wanted, disassemble(self.caller(module, "defaults", spec_id, bits).stdout))

    def test_a_refused_pass_fails_the_run_and_leaves_the_module(self):
        module = compile_text(GLSL)
        done = self.caller(module, "refused")
        self.assertEqual((done.returncode, done.stdout), (1, module))
        self.assertIn(b"--graphics-robust-access: hone does not", done.stderr)


class Installing(support.FolderTest):
    def test_only_on_request_and_where_no_loader_looks(self):
        script = BUILD / "stand-in" / "cmake_install.cmake"
        install = ["cmake", f"-DCMAKE_INSTALL_PREFIX={self.folder}"]
        support.call(*install, "-P", script)
        self.assertEqual(self.contents(), {})
        support.call(*install, "-DCOMPONENT=stand-in", "-P", script)
        self.assertEqual(list(self.contents()), [f"lib/hone/{LIBRARY.name}"])
