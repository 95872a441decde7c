"""hone bisect, and the flags that leave out a rule, stop early and show the IR."""
import os
import re
import shlex

import lavapipe
import support
from support import HONE, ROOT, attempt, optimize

SOURCE = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint values[]; };
uint total;
struct Pair { uint low, high; };
uint step(uint x) { if (x > 100u) return x / 3u; return x / 8u + 0u; }
uint once(uint x) { return x * 17u; }
void main() {
    Pair pair = Pair(values[0], once(values[1]));
    total = 0u;
    for (int i = 0; i < 2; i++) total += step(pair.low + i);
    for (uint i = 0; i < values[2]; i++) { if (i == 2u) continue; total ^= step(pair.high - i); }
    values[3] = total;
    values[4] = values[3] * values[2] - values[0];
}
"""
WORDS = [7, 50, 4, 0, 0]


class FaultTest(support.FolderTest):
    @classmethod
    def setUpClass(cls):
        cls.module = support.compile_text(SOURCE)

    def opt(self, *flags, module=None):
        return attempt(HONE, "opt", *flags, "-", "-o", "-", stdin=module or self.module, cwd=self.folder)

    def said(self, *flags):
        done = self.opt(*flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr.decode()


class DisablingRules(FaultTest):
    def test_by_line_or_by_text(self):
        [place, text] = re.search(r"(?m)^(\S+): (udiv\(a, #b\) -> ushr.*)", self.said("--trace")).groups()
        outputs = set()
        for name in place, place.split("/")[-1], text, text.replace(" ", ""), f"\t{text}\r\n":
            self.assertNotIn(place, self.said("--trace", "--disable-rule", name))
            outputs.add(optimize(self.module, "--disable-rule", name))
        [output] = outputs
        self.assertNotIn("OpShiftRight", support.disassemble(output))
        self.assertIn("iadd(a, 0) -> a", self.said("--trace", "--disable-rule", place))

    def test_the_next_rule_has_its_turn(self):
        (self.folder / "my.rules").write_text("udiv(a, 3) -> umin(a, 77)\nudiv(a, #b) -> umax(a, 77)\n")
        trace = self.said("--trace", "--rules", "my.rules", "--disable-rule", "my.rules:1")
        self.assertEqual(set(re.findall(r"my\.rules:\d", trace)), {"my.rules:2"})

    def test_a_name_of_no_rule_is_an_error(self):
        (self.folder / "my.rules").write_text("udiv(a, 3) -> umin(a, 77)\n")
        for name in "my.rules:2", "y.rules:1", "my.rules:11", ":1", "udiv(a, 3)", "iadd(a, 0) -> ab":
            done = self.opt("--rules", "my.rules", "--disable-rule", name)
            self.assertEqual((done.returncode, done.stdout), (1, b""))
            self.assertIn(f"no rule '{name}'", done.stderr.decode())


class StoppingEarly(FaultTest):
    def test_every_stop_gives_a_module_that_does_the_same(self):
        changes = self.said("--list-changes").splitlines()
        self.assertEqual([int(line.split(":")[0]) for line in changes], list(range(1, len(changes) + 1)))
        outputs = []
        for count in range(len(changes) + 1):
            done = self.opt("--list-changes", "--stop-after", count)
            self.assertEqual(done.stderr.decode().splitlines(), changes[:count])
            outputs.append(done.stdout)
        self.assertEqual(outputs[-1], optimize(self.module))
        for kept in "OpFunctionCall", "OpVariable %_ptr_Function_Pair", "Private":
            self.assertIn(kept, support.disassemble(outputs[0]))
        self.assertGreater(len(set(outputs)), 10)
        wanted = lavapipe.run(self.module, WORDS)
        for output in set(outputs):
            support.validate(output)
            self.assertEqual(lavapipe.run(output, WORDS), wanted)

    def test_the_count_must_be_a_number(self):
        for count in "", "-1", "3x":
            self.assertEqual(self.opt("--stop-after", count).returncode, 2)


class PrintingTheIr(FaultTest):
    def test_only_the_pass_named(self):
        text = self.said("--print-after", "simplify")
        self.assertEqual(set(re.findall(r"// after (\w+)", text)), {"simplify"})
        self.assertIn("= ushr ", text)
        self.assertNotIn("= ushr ", self.said("--print-after", "localize").split("%main")[0])
        self.assertIn("warning: no pass", self.said("--print-after", "simplfy"))

    def test_watching_changes_no_output(self):
        sources = [*support.EXAMPLES.iterdir(), *sorted(ROOT.glob("tests/shaders/loop*.comp"))[:4]]
        debuggable = support.compile_text(SOURCE, "comp", "-gVS")
        for module in self.module, debuggable, *map(support.compile_file, sources):
            done = self.opt("--print-all", "--list-changes", module=module)
            self.assertEqual(done.stdout, optimize(module))
            self.assertIn(b"// after legalize", done.stderr)


class Bisecting(FaultTest):
    def bisect(self, test, *flags, output="out.spv"):
        """`test` is a line of shell, in which $HONE is hone."""
        (self.folder / "in.spv").write_bytes(self.module)
        done = attempt(HONE, "bisect", *flags, "in.spv", "-o", output, "--", "sh", "-c", test,
                       cwd=self.folder, env={**os.environ, "HONE": os.path.abspath(HONE)})
        self.assertEqual((self.folder / "in.spv").read_bytes(), self.module)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    def assert_offers(self, cure, test, *flags):
        """Returns the descriptions of the causes."""
        status, findings, log = self.bisect(test, *flags)
        self.assertEqual(status, 0, log)
        offered = re.fullmatch(f"to avoid it, add: ({cure})", findings.splitlines()[-1])
        self.assertTrue(offered, findings)
        cured = self.opt(*flags, *shlex.split(offered[1])).stdout
        self.assertEqual((self.folder / "out.spv").read_bytes(), cured)
        return re.findall(r"is at fault: (.*)", findings)

    def test_it_names_a_false_rule_among_true_ones(self):
        (self.folder / "my rules").write_text("ixor(a, 0) -> a\nudiv(a, 3) -> ushr(a, 2)\nisub(a, 0) -> a\n")
        causes = self.assert_offers("--disable-rule 'my rules:2'", '"$HONE" verify in.spv out.spv',
                                    "--rules", "my rules")
        self.assertEqual(causes, ["rule my rules:2: udiv(a, 3) -> ushr(a, 2)"])

    def test_it_goes_on_to_a_second_cause(self):
        rules = "udiv(a, 3) -> ushr(a, 2)\npass late\nixor(a, b) -> ior(a, b)\n"
        (self.folder / "my.rules").write_text(rules)
        self.assert_offers("--disable-rule my.rules:1 --disable-rule my.rules:3",
                           '"$HONE" verify in.spv out.spv', "--rules", "my.rules")

    def test_a_driver_that_crashes_on_what_a_built_in_rule_makes(self):
        [cause] = self.assert_offers(r"--disable-rule rules/\S+:\d+",
                                     "if spirv-dis out.spv | grep -q OpShiftRight; then kill -SEGV $$; fi")
        self.assertIn("udiv(a, #b) -> ushr", cause)

    def test_a_pass(self):
        self.assertEqual(self.assert_offers("--disable localize", "spirv-dis out.spv | grep -q Private"),
                         ["pass localize on main"])

    def test_it_stops_early_where_nothing_else_helps(self):
        rules = [f"udiv(a, 3) -> iadd(a, 4242) if ult({n}, 100)\n" for n in range(10)]
        (self.folder / "my.rules").write_text("".join(rules))
        causes = self.assert_offers(r"--stop-after \d+", "! spirv-dis out.spv | grep -q uint_4242", "--rules",
                                    "my.rules")
        self.assertEqual(len(causes), 8)

    def test_it_says_why_it_found_nothing(self):
        for test, reason in (("true", "passes with every change"), ("false", "fails on the input too"),
                             ("cmp in.spv out.spv", "no change is at fault")):
            status, findings, log = self.bisect(test)
            self.assertEqual((status, findings), (1, ""))
            self.assertIn(reason, log)
        done = attempt(HONE, "bisect", "in.spv", "-o", "out.spv", "--", "./no-such-test", cwd=self.folder)
        self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1))
        self.assertIn(b"no-such-test", done.stderr)

    def test_it_will_not_write_over_the_input(self):
        for output in "./in.spv", "-":
            self.assertEqual(self.bisect("false", output=output)[0], 2)
