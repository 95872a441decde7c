"""`hone prove`: its verdicts, what it prints, its cache, and what it does when a solver misbehaves."""
import json
import os
import pty
import re
import shutil
import subprocess
import unittest

import support

VERDICTS = support.ROOT / "tests" / "prove" / "verdicts.rules"
NEEDS_A_SOLVER = "ult(udiv(a@64, umax(ushr(b, 1), 3)), int_max) -> true\n"
ANSWERS_THE_PROBE = 'read -r line; case "$line" in *"(assert false)"*) echo unsat; exit;; esac\n'


class ProveTest(support.FolderTest):
    def prove(self, text, *flags, path=None):
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder), "PATH": path or os.environ["PATH"]}
        (self.folder / "my.rules").write_bytes(text.encode())
        return support.attempt(support.HONE, "prove", "my.rules", *flags, env=environment, cwd=self.folder)

    def rows(self, text, *flags, **options):
        done = self.prove(text, "--json", *flags, **options)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def verdicts(self, text, *flags, **options):
        return [row["verdict"] for row in self.rows(text, *flags, **options)]

    def fake_solvers(self, script):
        """A PATH whose only programs are two solvers that run `script`."""
        folder = self.folder / "bin"
        folder.mkdir(exist_ok=True)
        for name in ("z3", "cvc5"):
            (folder / name).write_text("#!/bin/sh\n" + ANSWERS_THE_PROBE + script)
            (folder / name).chmod(0o755)
        return str(folder)


class Verdicts(ProveTest):
    def test_known_verdicts(self):
        text = VERDICTS.read_text()
        rows = {row["line"]: row for row in self.rows(text)}
        cases = [(number, case) for number, line in enumerate(text.splitlines(), 1)
                 if (case := re.fullmatch(r"(\w.*?) +// (\w+):? ?(.*)", line))]
        self.assertEqual(len(cases), len(rows))
        for number, case in cases:
            with self.subTest(case[1]):
                self.assertEqual(rows[number]["verdict"], case[2])
                self.assertIn(case[3], rows[number].get("reason", ""))

    def test_a_counterexample_is_what_hone_eval_gives(self):
        [row] = self.rows("fmul(a, b) -> fadd(a, b)")
        sources = [shown["bits"] for shown in row["inputs"]]
        for opcode, shown in zip(("fmul", "fadd"), row["results"], strict=True):
            folded = support.call(support.HONE, "eval", f"{opcode}@{shown['width']}", *sources)
            self.assertEqual(folded.decode().strip(), f"{shown['value']} ({shown['bits']})")
        self.assertNotEqual(row["results"][0]["bits"], row["results"][1]["bits"])

    def test_a_refuted_rule_is_shown_with_values_and_bits(self):
        done = self.prove("iadd(a, 0) -> a\nfadd(a@32, 0.0) -> a\n")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stdout.decode().splitlines(), [
            "my.rules:2:1: refuted: fadd(a@32, 0.0) -> a",
            "  the results differ",
            "    a@32 = -0.0 (0x80000000)",
            "    pattern@32 = 0.0 (0x00000000)",
            "    replacement@32 = -0.0 (0x80000000)"])
        self.assertEqual(done.stderr, b"2 rules: 1 proved, 1 refuted\n")

    def test_only_a_refuted_or_empty_rule_fails_the_run(self):
        self.assertEqual(self.prove(NEEDS_A_SOLVER, "-t", "0").returncode, 0)
        self.assertEqual(self.prove("// nothing\n").returncode, 0)
        self.assertEqual(self.prove("iadd(a, #b) -> a if ult(b, 0)").returncode, 1)

    def test_threads_change_neither_the_verdicts_nor_their_order(self):
        text = NEEDS_A_SOLVER + "".join(f"iadd(a, {n}) -> isub(a, {n % 2 - n})\n" for n in range(20))
        self.assertEqual(self.rows(text, "-j1", "--no-cache"), self.rows(text, "-j5", "--no-cache"))

    def test_a_users_opcode_is_proved_from_its_meaning(self):
        for meaning, verdict in (("x + x + x", "proved"), ("x + x", "refuted")):
            (self.folder / "my.ops").write_text(f"/// Triples.\nop triple(x: int) -> int\n    = {meaning}\n")
            self.assertEqual(self.verdicts("imul(a, 3) -> triple(a)", "--ops", "my.ops"), [verdict])

    def test_a_property_that_the_matcher_acts_on_is_proved(self):
        for entry in ("minus(x, y: int) -> int commutative = x - y",
                      "minus(x, y: int) -> int moves_bits = x - y"):
            (self.folder / "my.ops").write_text(f"/// Subtracts.\nop {entry}\n")
            done = self.prove("minus(a, 7) -> iadd(a, -7)", "--ops", "my.ops")
            self.assertEqual(done.returncode, 1)
            self.assertIn(b"refuted", done.stdout)
            self.assertRegex(done.stderr.decode(), r"my\.ops:2:4: minus is declared `\w+`, but that is false")

    def test_any_other_false_property_is_warned_of(self):
        (self.folder / "my.ops").write_text("/// Subtracts.\nop minus(x, y: int) -> int associative = x - y")
        done = self.prove("minus(a, 7) -> iadd(a, -7)", "--ops", "my.ops")
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"warning: minus is declared `associative`, but that is false", done.stderr)

    def test_an_example_names_the_mode_of_each_width(self):
        [row] = self.rows("f2f16(fadd(f2f32(a@16), 4096.0)) -> fadd(a, 4096.0) under rtz")
        self.assertEqual((row["verdict"], row["mode"], row["modes"]), ("refuted", "rtz", "rtz@16"))

    def test_variables_may_have_the_names_of_smt_words(self):
        rule = "isub(ior(assert, g1), iand(assert, g1)) -> ixor(assert, g1)"
        self.assertEqual(self.verdicts(rule), ["proved"])

    def test_a_file_as_people_save_it(self):
        text = "\ufeff// caf\u00e9\r\n\tiadd(a, 0) -> a\r\nineg(a) -> a"
        self.assertEqual(self.verdicts(text), ["proved", "refuted"])

    def test_a_rule_too_large_to_prove_is_an_error(self):
        [row] = self.rows("fwidth(" * 12 + "a" + ")" * 12 + " -> a")
        self.assertEqual((row["verdict"], row["reason"]), ("error", "the rule is too large to prove"))


class CommandLine(ProveTest):
    def test_mistakes_name_their_cause(self):
        for text, flags, status, cause in (("iadd(a, 0) -> b", [], 1, "my.rules:1:15"),
                                           ("", ["missing.rules"], 1, "missing.rules"),
                                           ("", ["-j", "0"], 2, "--jobs"),
                                           ("", ["-t", "soon"], 2, "--timeout"),
                                           ("", ["-t", "-1"], 2, "--timeout")):
            with self.subTest(flags):
                done = self.prove(text, *flags)
                self.assertEqual(done.returncode, status)
                self.assertIn(cause, done.stderr.decode())

    def test_a_terminal_gets_a_progress_line(self):
        terminal, line = pty.openpty()
        subprocess.run([support.HONE, "prove", "-t0", "--no-cache", "-"], input=b"iadd(a, 0) -> a",
                       stderr=line, check=True)
        os.close(line)
        with open(terminal, "rb", buffering=0) as screen:
            self.assertIn(b"0 of 1 rules", screen.read(1000))


class Solvers(ProveTest):
    def test_no_solver(self):
        done = self.prove(NEEDS_A_SOLVER, path=str(self.folder))
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"apt install z3 cvc5", done.stderr)

    def test_one_solver_is_enough(self):
        for present, missing in (("z3", "cvc5"), ("cvc5", "z3")):
            (self.folder / present).mkdir()
            (self.folder / present / present).symlink_to(shutil.which(present))
            done = self.prove(NEEDS_A_SOLVER, "--no-cache", path=str(self.folder / present))
            self.assertIn(f"apt install {missing}\n1 rule: 1 proved", done.stderr.decode())

    def test_an_answer_after_an_error_does_not_count(self):
        done = self.prove(NEEDS_A_SOLVER, path=self.fake_solvers("echo '(error \"lost\")'; echo unsat"))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr.decode(), r'a solver failed: \w+: \(error "lost"\)\n1 rule: 1 error')

    def test_a_crash_is_reported_and_not_cached(self):
        for script, cause in (("kill -SEGV $$", "died of signal 11"), ("exit 3", "status 3 and no answer"),
                              ("echo unsat; kill -ABRT $$", "died of signal 6")):
            done = self.prove(NEEDS_A_SOLVER, path=self.fake_solvers(script))
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr.decode(), f"a solver failed: .*{cause}.*\n1 rule: 1 error")
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER), ["proved"])

    def test_a_solver_that_sleeps_is_stopped_by_the_clock_and_not_asked_again(self):
        path = self.fake_solvers(f"exec {shutil.which('sleep')} 600")
        os.unlink(os.path.join(path, "cvc5"))
        done = self.prove(NEEDS_A_SOLVER + NEEDS_A_SOLVER.replace("@64", "@32"), "-j1", "-t0.1", path=path)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr.decode(), r"(?s):1: a solver failed: z3: stalled.*:2: .*not asked again")

    def test_a_false_counterexample_does_not_refute(self):
        path = self.fake_solvers("echo sat; echo '((v0 #x01) (v2 #x02))'")
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER, path=path), ["tested"])

    def test_a_solver_that_never_ends_is_stopped(self):
        path = self.fake_solvers("while :; do :; done")
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER, "-t", "0.2", path=path), ["tested"])

    def test_few_inputs_are_all_tried_when_the_solvers_give_up(self):
        rules = ("iadd(ior(a@32, 0x5a5a5a5a), iand(a, 0x5a5a5a5a)) -> iadd(a, 0x5a5a5a5a)\n"
                 "ieq(imul(a@32, 0x2545f491), 0x1badf00d) -> false\n")
        if support.SANITIZED:  # which slows the loops many times over
            rules = "ieq(imul(pack_32_4x8_split(a, b, c, 0), 0x2545f491), 0xd010d97) -> false"
        verdicts = self.verdicts(rules, path=self.fake_solvers("echo unknown"))
        self.assertEqual(verdicts, ["refuted"] if support.SANITIZED else ["proved", "refuted"])


class Cache(ProveTest):
    def test_only_a_changed_rule_is_proved_again(self):
        rare = "ieq(imul(a@64, 0x5851f42d4c957f2d), 12345) -> false\n"
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER + rare), ["proved", "refuted"])
        useless = self.fake_solvers("echo unknown")
        renamed = NEEDS_A_SOLVER.replace("(b", "(other")
        changed = NEEDS_A_SOLVER.replace("b, 1", "b, 2")
        self.assertEqual(self.verdicts(rare + renamed + changed, path=useless),
                         ["refuted", "proved", "tested"])
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER, "--no-cache", path=useless), ["tested"])

    def test_more_time_gets_another_try(self):
        useless = self.fake_solvers("echo unknown")
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER, "-t1", path=useless), ["tested"])
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER, "-t1"), ["tested"])
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER, "-t2"), ["proved"])

    def test_an_entry_that_is_cut_short_is_skipped(self):
        self.prove(NEEDS_A_SOLVER)
        cache = self.folder / "hone-proofs"
        cache.write_bytes(cache.read_bytes()[:-3])
        self.assertEqual(self.verdicts(NEEDS_A_SOLVER, "-t0"), ["tested"])

    def test_another_file_is_left_alone(self):
        done = self.prove(NEEDS_A_SOLVER, "--cache", "my.rules")
        self.assertIn(b"my.rules: not a cache of proofs", done.stderr)
        self.assertEqual((done.returncode, (self.folder / "my.rules").read_text()), (0, NEEDS_A_SOLVER))


if __name__ == "__main__":
    unittest.main()
