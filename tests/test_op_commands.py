"""hone eval and hone ops, and the one entry from which an opcode reaches everywhere."""
import json
import os
import re
import shutil
import sys
import unittest

import support


def hone(*arguments, **options):
    return support.call(support.HONE, *arguments, **options).decode()


class Eval(support.FolderTest):
    def test_values_and_bits(self):
        for words, answer in [
            ("fmulz@32 0.0 inf", "0.0 (0x00000000)"),
            ("fadd 0.1 0.2", "0.3 (0x3e99999a)"),
            ("fadd@64 0.1 0.2", "0.30000000000000004 (0x3fd3333333333334)"),
            ("fmul 1e3 -1e3", "-1000000.0 (0xc9742400)"),
            ("--mode rtz fadd@16 1.0,2.0 -0.0001", "0.9995,1.999 (0x3bff,0x3fff)"),
            ("--mode ftz fmul 0x00800000 0.5", "0.0 (0x00000000)"),
            ("fsqrt -1", "nan (0x7fc00000)"),
            ("idiv@8 -128 -1", "-128 (0x80)"),
            ("ushr@64 -1 65", "9223372036854775807 (0x7fffffffffffffff)"),
            ("ixor@1 true false", "true (0x1)"),
            ("fne32 nan nan", "true (0xffffffff)"),
            ("imov 7", "7 (0x00000007)"),
            ("f2b32 -0.0", "false (0x00000000)"),
            ("i2b32@8 2", "true (0xffffffff)"),
            ("fnoise 3", "0.0 (0x00000000)"),
            ("cube_face_index -2,2,1", "2.0 (0x40000000)"),
            ("cube_face_index -2,1,-2", "5.0 (0x40a00000)"),
            ("cube_face_index -2,1,1", "1.0 (0x3f800000)"),
            ("f2i8 1e9", "127 (0x7f)"),
        ]:
            with self.subTest(words):
                self.assertEqual(hone("eval", *words.split()), answer + "\n")

    def test_mistakes(self):
        for words, complaint in [
            ("eval fmull 1 2", "no opcode 'fmull'; did you mean 'fmul'?"),
            ("ops fsqtr", "did you mean 'fsqrt'?"),
            ("eval fadd@8 1 2", "fadd has no width 8; it has 16 32 64"),
            ("eval fadd@48 1 2", "fadd has no width 48"),
            ("eval fmulz@16 1 2", "fixed size"),
            ("eval fadd 1", "fadd takes 2 sources"),
            ("eval fneg 1 2", "fneg takes 1 source"),
            ("eval iadd@8 1 256", "source 2 of iadd: '256' is not a value of type int8"),
            ("eval fneg 1,", "'' is not a value"),
            ("eval fdot3 1,2 3,4,5", "source 1 of fdot3 has 2 components, not 3"),
            ("eval b32csel 1 2 3", "'1' is not a value of type bool32"),
            ("eval --mode up fneg 1", "no mode 'up'"),
            ("eval", "usage:"),
        ]:
            with self.subTest(words):
                done = support.attempt(support.HONE, *words.split())
                self.assertEqual((done.returncode, done.stdout), (2, b""))
                self.assertIn(complaint, done.stderr.decode())

    def test_a_batch_answers_every_line(self):
        lines = "\ufeffiadd\t8\tdefault\tff,1 2,2\r\n\nno\t0\tdefault\t1\nunpack_32_2x16\t0\trtz\t20001\t1,2"
        done = support.attempt(support.HONE, "eval", "--batch", stdin=lines.encode())
        self.assertEqual(done.returncode, 1)
        self.assertEqual([line.split(" ")[0] for line in done.stdout.decode().splitlines()],
                         ["1,3", "error:", "error:", "1,2"])

    def test_the_manuals_opcodes(self):
        text = re.findall(r"```text\n(.*?)```", (support.ROOT / "docs" / "ops-language.md").read_text(),
                          re.S)[-1]
        (self.folder / "my.ops").write_text(text)
        self.assertEqual(hone("eval", "--ops", self.folder / "my.ops", "midpoint", "2", "5"),
                         "3.5 (0x40600000)\n")
        self.assertIn("fn lerp", hone("ops", "--ops", self.folder / "my.ops", "quarter_way"))

    def test_a_mistake_in_a_file(self):
        for clauses, complaint in [("= y", b"my.ops:2:5: no variable 'y'"),
                                   ('= x example "1 2"', b"my.ops:2:15: f takes 1 source")]:
            (self.folder / "my.ops").write_text("op f(x: int) -> int\n  " + clauses)
            done = support.attempt(support.HONE, "ops", "--ops", "my.ops", cwd=self.folder)
            self.assertEqual(done.returncode, 1)
            self.assertIn(complaint, done.stderr)

    @unittest.skipIf(support.SANITIZED, "the sanitizers' frames are larger")
    def test_deep_meanings_fit_a_small_stack(self):
        for text in ("fn g(x) = x " + "fn g(x) = g(x) " * 200 + "op f(x: int) -> int = g(x)",
                     "op f(x: int) -> int = x" + " + x" * 200,
                     "op f0(x: int) -> int = x" + "".join(f" op f{n + 1}(x: int) -> int = f{n}(x)"
                                                          for n in range(200))):
            done = support.attempt("sh", "-c", 'ulimit -s 200; exec "$0" ops --ops -', support.HONE,
                                   stdin=text.encode())
            self.assertEqual(done.returncode, 1)
            self.assertIn(b"nests at most", done.stderr)


class Ops(support.FolderTest):
    def test_list_explanation_and_export_agree(self):
        ops = json.loads(hone("ops", "--json"))
        self.assertEqual(hone("ops").splitlines(), [op["signature"] for op in ops])
        explanation = hone("ops", "udiv")
        for part in "udiv(x, y: uint) -> uint", "undefined unless y != 0", "OpUDiv", "hone_udiv(", "7 2 = 3 ":
            self.assertIn(part, explanation)


NEW_ENTRY = """
/// Three times `x`, as <b>two</b> of [iadd].
op itriple(x: int) -> int
    = x * 3
"""

PROGRAM = """#include <hone/builder.h>
#include <stdio.h>
int main(void) {
    hone_module *m;
    hone_module_create(HONE_STAGE_COMPUTE, NULL, &m, NULL);
    hone_builder *b = hone_builder_create(m);
    puts(hone_opcode_name(m, hone_itriple(b, hone_imm_int(b, 16, 5))));
    return hone_builder_finish(b, NULL);
}
"""


@unittest.skipIf(support.SANITIZED, "it makes a build of its own")
class Manual(support.FolderTest):
    def sphinx(self, docs, program):
        return support.attempt(sys.executable, "-m", "sphinx", "-W", "-n", "-q", docs, self.folder / "html",
                               env={**os.environ, "HONE": str(program)})

    def test_one_entry_arrives_everywhere(self):
        tree, build = self.folder / "tree", self.folder / "build"
        shutil.copytree(support.ROOT, tree, ignore=lambda folder, names: [
            name for name in names if folder == str(support.ROOT) and name.startswith(("build", ".git"))])
        with open(tree / "ops" / "integer.ops", "a") as table:
            table.write(NEW_ENTRY)
        support.call("cmake", "-S", tree, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None")
        support.call("cmake", "--build", build, "--target", "hone")

        self.assertEqual(support.call(build / "hone", "eval", "itriple@8", "50"), b"-106 (0x96)\n")
        self.assertIn(b"Three times", support.call(build / "hone", "ops", "itriple"))
        support.call("cc", "-x", "c", "-", "-x", "none", "-I", tree / "include", "-I", build / "include",
                     build / "libhone.a", "-lm", "-o", build / "program", stdin=PROGRAM.encode())
        self.assertEqual(support.call(build / "program"), b"itriple\n")

        done = self.sphinx(tree / "docs", build / "hone")
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        page = (self.folder / "html" / "opcodes.html").read_text()
        entry = page.split('id="op-itriple"')[1].split("</dl>")[0]
        for part in "&lt;b&gt;two", 'href="#op-iadd"', "hone_itriple(", "itriple -20  =  -60 ":
            self.assertIn(part, entry)

    def test_a_broken_link_fails_the_build(self):
        docs = self.folder / "docs"
        shutil.copytree(support.ROOT / "docs", docs, ignore=shutil.ignore_patterns("*.md"))
        (docs / "index.md").write_text("# Page\n\n{hone:op}`fnonesuch`\n")
        done = self.sphinx(docs, support.HONE)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(b"fnonesuch", done.stderr)
