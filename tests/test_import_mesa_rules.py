"""tools/import-mesa-rules, on small scripts in the style of Mesa's."""
import json
import re
import sys
import unittest

import support

TOOL = support.ROOT / "tools" / "import-mesa-rules"
EVERY_PERMISSION = "nnan, ninf, nsz, reassoc, contract, recip"

UNWRITTEN = "write_its_meaning_here"

# As a back end writes one: a main function that wants to be told where nir_algebraic is.
SCRIPT = """
import argparse, math, sys
a, b, c = 'a', 'b', 'c'
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument('-p', '--import-path', required=True)
    sys.path.insert(0, parser.parse_args().import_path)
    import nir_algebraic
    from nir_opcodes import type_sizes
    print('#include "gpu.h"')
    print(nir_algebraic.AlgebraicPass('gpu_lower', [{}], [('unsigned', 'gpu_id')]).render())
if __name__ == '__main__':
    main()
"""


class Import(support.FolderTest):
    def run_tool(self, script, *flags):
        (self.folder / "script.py").write_text(script)
        return support.attempt(sys.executable, TOOL, "script.py", "--hone", support.HONE, *flags,
                               cwd=self.folder)

    def imported(self, *rules, flags=()):
        """The lines that follow the pass's name."""
        done = self.run_tool(SCRIPT.format(", ".join(rules)), *flags)
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        self.done = done
        return done.stdout.decode().split("pass gpu_lower once\n")[1].splitlines()

    def verdicts(self, *rules):
        self.imported(*rules)
        proved = support.attempt(support.HONE, "prove", "--json", "--no-cache", "-", stdin=self.done.stdout)
        return [json.loads(line)["verdict"] for line in proved.stdout.splitlines()]

    def test_each_form(self):
        forms = {
            "(('~fsub', a, a), 0.0)": f"fsub(a, a) -> 0.0 needs {EVERY_PERMISSION}, total",
            "(('ixor@16', 'a@16', '#b'), ('ixor', b, a))": "ixor@16(a@16, #b) -> ixor(b, a) needs total",
            "(('feq', a, a), ('!fge', a, a))": "feq(a, a) -> exact fge(a, a) needs total",
            "(('ieq', 'a@bool', True), a)": "ieq(a@1, true) -> a needs total",
            "(('fsum2', a), ('fadd', 'a.y', 'a.x'))": "fsum2(a) -> fadd(a.y, a.x) needs total under rtz, ftz",
            "(('fdot2', a, ('vec2', b, 0.0)), ('fmul', a, b))":
                "fdot2(a, vec2(b, 0.0)) -> fmul(a.a, b) needs total",
            "(('i2f', ('b2i@8', a)), ('b2f', a))": "i2f(b2i8(a)) -> b2f(a) needs total",
            "(('fne32', a, math.nan), True)": "fne32(a, nan) -> true needs total",
            "(('bfm', 0x100000000, a), 0)": "bfm(0, a) -> 0 needs total",
            "(('ineg', ('ineg(is_used_once)', 'a(is_not_const)')), a)":
                "ineg(once ineg(varying a)) -> a needs total",
            "(('ineg(is_used_by_if)', a), a)": "ineg(a) -> a needs total  // without the hint is_used_by_if",
            "(('umod', a, 'b(is_odd)'), a)": "umod(a, #b) -> a if ine(iand(b, 1), 0) needs total",
            "(('ffloor(is_only_used_by_load_ubo_vec4)', a), a)":
                "f2i32(ffloor(ffloor(a))) -> f2i32(ffloor(a)) needs total",
            "(('iand(only_lower_8_bits_used)', a, 255), a)": "u2u8(iand(a, 0xff)) -> u2u8(a) needs total",
        }
        self.assertEqual(self.imported(*forms), list(forms.values()))
        self.assertEqual(self.done.stderr.decode(), f"{len(forms)} of {len(forms)} rules imported\n")

    def test_conditions(self):
        conditions = {
            "true": "needs total",
            "!options->x && (options->y || gpu_id >= 9)":
                "needs total when not x and (y or gpu_id_at_least_9)",
            "(options->int_options & nir_lower_z) != 0": "needs total when lower_z",
            "!(options->x || options->y)": "needs total when not x and not y",
            "!nir_is_float_control_signed_zero_preserve(info->mode, 32)": "needs nsz, total",
            "options->x && !nir_is_float_control_signed_zero_inf_nan_preserve(info->mode, 32)":
                "needs nnan, ninf, nsz, total when x",
        }
        rules = [f"(('fabs', ('fneg', a)), a, '{condition}')" for condition in conditions]
        self.assertEqual(self.imported(*rules),
                         [f"fabs(fneg(a)) -> a {clauses}" for clauses in conditions.values()])

    def test_predicates_say_enough_and_no_more(self):
        claims = {
            "(('umod', a, '#b(is_pos_power_of_two)'), ('iand', a, ('iadd', b, -1)))": "proved",
            "(('ilt', 0, '#a(is_pos_power_of_two)'), True)": "proved",
            "(('ult', '#a@8(is_pos_power_of_two)', 0x80), True)": "refuted",
            "(('ior', '#a(is_upper_half_zero)', '#b(is_lower_half_zero)'), ('iadd', a, b))": "proved",
            "(('ior', '#a(is_upper_half_zero)', '#b(is_upper_half_zero)'), ('iadd', a, b))": "refuted",
            "(('flt', 'a(is_not_negative)', 0.0), False)": "proved",
            "(('fge', 'a(is_not_negative)', 0.0), True)": "refuted",
            "(('fge', 'a(is_a_number_not_negative)', 0.0), True)": "proved",
            "(('fceil', 'a(is_integral)'), a)": "proved",
            "(('fdot3', '#a@32(is_any_comp_nan)', b), math.nan)": "proved",
            "(('ilt', ('iadd(no_signed_wrap)', a, 1), a), False)": "proved",
        }
        self.assertEqual(dict(zip(claims, self.verdicts(*claims), strict=True)), claims)

    def test_a_rule_that_cannot_be_expressed_is_listed_with_the_reason(self):
        reasons = {
            "(('twice_gpu', a), ('iadd', a, a))": "no opcode twice_gpu",
            "(('ineg', 'a(is_prime)'), a)": "unknown predicate is_prime",
            "(('fneg@8', a), a)": "bits wide",
            "(('ineg', a), b)": "'b'",
            "(('ineg', a, b), a)": "ineg takes 1 sources",
            "(('ineg', a), a, 'x ? y : z')": "cannot read the condition",
            "(('ineg', a),)": "a pattern and a replacement",
        }
        lines = self.imported(*reasons, "(('ineg', ('ineg', a)), a)")
        self.assertEqual(lines.pop(), "ineg(ineg(a)) -> a needs total")
        for line, reason in zip(lines, reasons.values(), strict=True):
            self.assertRegex(line, f"^// not imported .*{reason}")
            self.assertIn(line[3:], self.done.stderr.decode())
        self.assertIn(f"1 of {len(reasons) + 1} rules imported", self.done.stderr.decode())

    def test_a_gpus_own_opcodes(self):
        (self.folder / "gpu.ops").write_text("/// Doubles.\nop twice_gpu(x: int) -> int\n    = x + x\n")
        self.assertEqual(self.imported("(('twice_gpu', a), ('iadd', a, a))", flags=["--ops", "gpu.ops"]),
                         ["twice_gpu(a) -> iadd(a, a) needs total"])

    def test_an_opcode_of_a_built_in_target_brings_that_in(self):
        self.imported("(('fmax', a, 0.0), ('fclamp_pos_mali', a))")
        self.assertEqual(re.findall("^use .*", self.done.stdout.decode(), re.MULTILINE), ["use mali"])
        self.assertEqual(self.verdicts("(('fmax', a, 0.0), ('fclamp_pos_mali', a))"), ["proved"])

    def test_an_ops_file_is_started_for_the_opcodes_that_are_lacking(self):
        (self.folder / "nir_opcodes.py").write_text(
            "import types\nopcodes = {'sum_gpu': types.SimpleNamespace(input_types=['int', 'int'], "
            "input_sizes=[0, 0], output_type='int', output_size=0, algebraic_properties='2src_commutative', "
            "const_expr='src0 + src1')}")
        rule, path = "(('iadd', a, b), ('sum_gpu', ('same_gpu', a), b))", self.folder / "gpu.ops"
        self.imported(rule, flags=["--start-ops", path])
        started = path.read_text()
        self.assertIn("op sum_gpu(src0: int, src1: int) -> int commutative\n", started)
        self.assertEqual(support.attempt(support.HONE, "ops", "--ops", path).returncode, 1)
        self.assertIn(b"File exists", self.run_tool(SCRIPT.format(rule), "--start-ops", path).stderr)
        path.write_text(started.replace(UNWRITTEN, "src0 + src1", 1).replace(UNWRITTEN, "src0"))
        self.assertEqual(self.imported(rule, flags=["--ops", path]),
                         ["iadd(a, b) -> sum_gpu(same_gpu(a), b) needs total"])

    def test_a_script_gets_its_own_arguments(self):
        script = SCRIPT.replace("sys.path", "parser.add_argument('-z', type=int, required=True); sys.path")
        script = script.format("(('iadd', a, parser.parse_args().z), a)")
        self.assertIn(b"its own arguments go after --", self.run_tool(script).stderr)
        self.assertIn(b"iadd(a, 0) -> a", self.run_tool(script, "--", "-z", "0").stdout)

    def test_a_pass_is_applied_once_and_a_lowering_in_every_mode(self):
        self.assertEqual(self.imported("(('fsin', a), ('fsin', ('fmul', a, 0.5)))"),
                         ["fsin(a) -> fsin(fmul(a, 0.5)) needs total under rtz, ftz"])
        (self.folder / "gpu.rules").write_bytes(self.done.stdout)
        module = support.compile_text("#version 450\nlayout(binding = 0) buffer B { float f; };\n"
                                      "void main() { f = sin(f); }")
        output = support.optimize(module, "--rules", self.folder / "gpu.rules")
        self.assertEqual(support.disassemble(output).count("OpFMul"), 1)

    def test_a_script_that_does_not_run(self):
        for script, cause in (("a page's title\n", "SyntaxError"), ("x = 1\n", "makes no nir_algebraic")):
            done = self.run_tool(script)
            self.assertEqual((done.returncode, done.stdout), (1, b""))
            self.assertRegex(done.stderr.decode(), f"^import-mesa-rules: .*script.py: {cause}.*\n$")


if __name__ == "__main__":
    unittest.main()
