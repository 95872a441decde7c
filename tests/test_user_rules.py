"""Rules, opcodes and targets that are loaded at run time, through the command line and as generated C."""
import os
import re
import struct

import lavapipe
from support import (BUILD, HONE, ROOT, FolderTest, attempt, call, compile_text, disassemble, optimize,
                     validate)

VENDOR = ("--ops", ROOT / "examples/rules/vendor.ops", "--rules", ROOT / "examples/rules/vendor.rules")


def shader(body):
    return compile_text("""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Words { uint w[]; };
        #define F(i) uintBitsToFloat(w[i])
        void main() { %s }""" % body)


def printed(module, *flags):
    return call(HONE, "print", "-O", *flags, "-", stdin=module).decode()


def float_word(value):
    return struct.unpack("=I", struct.pack("=f", value))[0]


class UserRules(FolderTest):
    def rules(self, text):
        path = self.folder / "my.rules"
        path.write_text(text)
        return path

    def test_a_rule_is_applied_and_traced(self):
        module = shader("w[0] = w[1] * 3u + 0u * w[2];")
        path = self.rules("// mine\nimul(a, 3) -> iadd(a, iadd(a, a))")
        done = attempt(HONE, "opt", "--rules", path, "--trace", "-", "-o", "-", stdin=module)
        self.assertRegex(done.stderr.decode(), r"my\.rules:2:.*imul\(a, 3\)")
        self.assertRegex(done.stderr.decode(), r"rules/simplify/integer\.rules:\d+:.*imul\(a, 0\)")
        self.assertNotIn("OpIMul", disassemble(done.stdout))
        self.assertEqual(lavapipe.run(done.stdout, [0, 7, 9])[0], 21)

    def test_rules_that_never_stop_are_named(self):
        module = shader("w[0] = w[1] << 1u;")
        for text, message in [
            ("ishl(a, 1) -> iadd(a, a)\ninot(a) -> a\niadd(a, a) -> ishl(a, 1)",
             r"undo each other: .*:[13], .*:[13]$"),
            ("pass late\nishl(a, 1) -> ior(ishl(a, 1), ishl(inot(a), 1))", r"its own result: .*my\.rules:2$"),
        ]:
            done = attempt(HONE, "opt", "--rules", self.rules(text), "-", "-o", "-", stdin=module, timeout=60)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr.decode().strip(), message)

    def test_a_cycle_is_named_as_the_file_is_loaded(self):
        path = self.rules("pass late\nishl(a, 1) -> iadd(a, a)\ninot(a) -> a\niadd(a, a) -> ishl(a, 1)")
        for command in (("rules", path), ("print", "--rules", path, "-")):
            done = attempt(HONE, *command, stdin=shader(""))
            self.assertEqual(done.returncode, 0)
            self.assertRegex(done.stderr.decode(), r"^.*:2:1: warning: .*:2, .*:4; `pass late once`.*\n$")

    def test_a_pass_that_is_applied_once_leaves_what_it_makes(self):
        path = self.rules("pass late once\nishl(ishl(a, 1), b) -> ishl(iadd(a, a), b)\n"
                          "ishl(a, b) -> iadd(ishl(a, b), 1)")
        module = shader("w[0] = (w[0] << 1u) << w[1]; w[1] = w[1] << w[2];")
        done = attempt(HONE, "opt", "--rules", path, "-", "-o", "-", stdin=module)
        self.assertEqual(done.stderr, b"")
        self.assertEqual(lavapipe.run(done.stdout, [3, 2, 4])[:2], [24, 33])

    def test_a_required_lowering_fires_or_is_an_error(self):
        text = disassemble(shader("w[0] = floatBitsToUint(F(0) - F(1));"))
        text = re.sub(r"(OpExecutionMode %main).*", r"\g<0>\n\1 DenormFlushToZero 32", text)
        module = compile_text("OpCapability DenormFlushToZero\n" + text, "spvasm")
        rule = "pass late\nfsub(a, b) -> fadd(a, fneg(b))"
        done = attempt(HONE, "print", "--rules", self.rules(rule), "-", stdin=module)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"my.rules:2: cannot lower fsub, since the shader asks for ftz", done.stderr)
        self.assertNotIn("fsub", printed(module, "--rules", self.rules(rule + " under ftz")))
        self.assertIn("fsub", printed(module, "--rules", self.rules(rule + " unless ftz")))

    def test_a_file_can_use_the_opcodes_of_a_target(self):
        path = self.rules("use agx\npass late\niadd(imul(a, b), c) -> imadshl_agx(a, b, c, 0)")
        module = shader("w[0] = w[0] * w[1] + w[2];")
        self.assertIn("imadshl_agx", printed(module, "--rules", path))
        self.assertEqual(lavapipe.run(optimize(module, "--rules", path), [5, 6, 7])[0], 37)
        self.assertIn(b"imadshl_agx 3 5 1 4 = 31", call(HONE, "ops", "--target", "agx", "imadshl_agx"))

    def test_a_user_rule_beats_the_built_in_one_that_undoes_it(self):
        output = optimize(shader("w[0] = -w[1];"), "--rules", self.rules("ineg(a) -> isub(0, a)"))
        self.assertIn("OpISub", disassemble(output))

    def test_an_unknown_option_or_target_is_an_error(self):
        for flags, message in [((*VENDOR, "--option", "malli"), "did you mean 'mali'"),
                               (("--target", "valhall"), "the targets are: agx, amd, bifrost")]:
            done = attempt(HONE, "opt", *flags, "-", "-o", "-", stdin=shader(""))
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, done.stderr.decode())

    def test_vendor_opcodes_are_selected_by_option_and_written_back(self):
        module = shader("""w[0] = floatBitsToUint(clamp(F(0), -1.0, 1.0));
                           w[1] = floatBitsToUint(max(F(1), 0.0));
                           w[2] = w[2] * w[3] + (w[4] << 2u);""")
        self.assertNotRegex(printed(module, *VENDOR), "_mali|_agx")
        self.assertEqual(re.findall(r"\w+_(?:mali|agx)", printed(module, *VENDOR, "--option", "mali")),
                         ["fsat_signed_mali", "fclamp_pos_mali"])
        self.assertIn("imadshl_agx", printed(module, *VENDOR, "--option", "agx"))
        output = optimize(module, *VENDOR, "--option", "mali", "--option", "agx")
        validate(output)
        words = lavapipe.run(output, [float_word(-7), float_word(-7), 5, 6, 7])
        self.assertEqual(words[:3], [float_word(-1), 0, 58])

    def test_vendor_rules_are_proved(self):
        verdicts = call(HONE, "prove", "--json", "--cache", self.folder / "cache", *VENDOR[:2], VENDOR[3])
        self.assertEqual(set(re.findall(rb'"verdict":\s*"(\w+)"', verdicts)), {b"proved"})

    def test_emitted_c_runs_its_pass_in_a_driver(self):
        source = call(HONE, "rules", *VENDOR[:2], VENDOR[3], "--emit-c", "add_vendor").decode()
        # The tables do without the text. With another stamp they are not used, and the text is.
        without_text = re.sub(r"(_text_\d+), \d+,", r"\1, 0,", source)
        other_stamp = source.replace("tables.bytes, ", "tables.bytes + 8, -8 + ")
        self.assertNotIn(source, (without_text, other_stamp))
        for variant in without_text, other_stamp:
            self.check_driver(variant)

    def check_driver(self, source):
        (self.folder / "pass.c").write_text(source)
        sanitizers = ["-fsanitize=" + os.environ["HONE_SANITIZE"]] if os.environ.get("HONE_SANITIZE") else []
        compiler = re.search(r"CMAKE_C_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
        call(compiler, "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", *sanitizers,
             "-I", ROOT / "include", self.folder / "pass.c", ROOT / "examples/rules/driver.c",
             BUILD / "libhone.a", "-lm", "-o", self.folder / "driver")
        module = shader("w[0] = floatBitsToUint(max(F(0), 0.0)); w[2] = w[2] * w[3] + (w[4] << 2u);")
        text = call(self.folder / "driver", stdin=module)
        self.assertEqual(re.findall(rb"\w+_(?:mali|agx)", text), [b"fclamp_pos_mali"])
