"""What was written for release 0.1 still works. release-0.1/ holds its files, which are never edited."""
import re
import runpy
import unittest
from unittest import mock

import lavapipe
import support
from support import BUILD, HONE, ROOT, call

OLD = ROOT / "tests" / "release-0.1"
OP_FILES = [OLD / "ops" / f"{name}.ops"
            for name in "helpers integer compare bits float transcendental geometry convert pack".split()]
VENDOR = OLD / "examples" / "rules"
OLD_TESTS = runpy.run_path(str(OLD / "examples" / "test_examples.py"))

CLAMP = """#version 450
layout(binding = 0) buffer Data { float x; uint a, b, c; };
void main() { x = clamp(x, -1.0, 1.0); a = a * b + (c << 2u); }
"""


def generate_builder_header(folder):
    """The part of the old headers that was made from the old opcodes."""
    header = folder / "hone" / "builder_ops.h"
    header.parent.mkdir()
    call(BUILD / "hone_gen", "builder_header", header, *OP_FILES)
    return header


class Programs:
    """Runs that release's own tests of its examples, on programs that `flags` says how to build."""

    def build(self, name, *sources):
        call("cc", "-std=c11", "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types",
             "-Werror=int-conversion", *sources, *self.flags(), "-lm", "-o", self.folder / name)
        return self.folder / name

    def test_examples(self):
        for name in "build_shader", "back_end":
            self.build(f"example_{name}", OLD / "examples" / f"{name}.c")
        result = unittest.TestResult()
        with mock.patch.object(support, "BUILD", self.folder):
            unittest.defaultTestLoader.loadTestsFromTestCase(OLD_TESTS["Examples"]).run(result)
        self.assertEqual(result.testsRun, 3)
        self.assertTrue(result.wasSuccessful(), "".join(text for _, text in result.errors + result.failures))

    def test_a_driver_with_its_rules_compiled_in(self):
        self.assert_driver_lowers(VENDOR / "emitted.c")  # by that release's --emit-c

    def assert_driver_lowers(self, source):
        driver = self.build("driver", VENDOR / "driver.c", source)
        self.assertIn(b"= fsat_signed_mali ", call(driver, stdin=support.compile_text(CLAMP)))


@unittest.skipIf(support.SANITIZED, "the library needs the sanitizers' own")
class CompiledAgain(Programs, support.FolderTest):
    def flags(self):
        return ["-I", ROOT / "include", "-I", BUILD / "include", BUILD / "libhone.a"]

    def test_a_driver_with_its_rules_emitted_again(self):
        source = self.folder / "pass.c"
        source.write_bytes(call(HONE, "rules", "--ops", VENDOR / "vendor.ops", VENDOR / "vendor.rules",
                                "--emit-c", "add_vendor"))
        self.assert_driver_lowers(source)


@unittest.skipIf(support.SANITIZED, "the library needs the sanitizers' own")
class AlreadyCompiled(Programs, support.FolderTest):
    """With the old headers, so with their shorter structs, and today's shared library."""

    def setUp(self):
        super().setUp()
        self.builder_header = generate_builder_header(self.folder)

    def flags(self):
        return ["-I", OLD / "include", "-I", self.folder, BUILD / "libhone.so", f"-Wl,-rpath,{BUILD}"]

    def test_every_function_is_still_exported(self):
        headers = "".join(path.read_text() for path in [*OLD.glob("include/hone/*.h"), self.builder_header])
        declared = set(re.findall(r"^HONE_API\b[^;(]*?\b(hone_\w+)\s*\(", headers, re.M))
        self.assertLessEqual({"hone_optimize", "hone_fadd"}, declared)
        exported = call("nm", "-Dj", "--defined-only", BUILD / "libhone.so").decode().split()
        self.assertEqual(sorted(declared - set(exported)), [])


class Tables(support.FolderTest):
    def test_the_old_opcodes_and_rules_still_make_a_matcher(self):
        call(BUILD / "hone_gen", "rule_tables", self.folder / "tables.c", *OP_FILES,
             *sorted(OLD.glob("rules/simplify/*.rules")), *sorted(OLD.glob("rules/spirv/*.rules")))

    def test_each_old_rule_file_loads_with_the_opcodes_of_today(self):
        module = support.compile_text(CLAMP)
        words = [0x40400000, 3, 5, 7]
        files = sorted(OLD.glob("rules/*/*.rules"))
        self.assertEqual(len(files), 13)
        vendor = ["--ops", VENDOR / "vendor.ops", "--rules", VENDOR / "vendor.rules", "--option", "agx"]
        for flags in vendor, *(["--rules", path] for path in files):
            with self.subTest(flags[1].name):
                output = support.optimize(module, *flags)
                self.assertEqual(lavapipe.run(output, words), [0x3F800000, 43, 5, 7])
