"""`hone opt` and `hone print` on single files, as a person or a build script uses them."""
import array
import os
import re
import resource
import stat
import struct

import support
from support import EXAMPLES, HONE, ROOT, attempt, call, optimize

RETURN, UNKNOWN_INSTRUCTION = struct.pack("<HH", 253, 1), struct.pack("<HH", 65520, 1)


def from_the_future(module):
    """The module with an instruction that no grammar has, before an OpReturn."""
    return module.replace(RETURN, UNKNOWN_INSTRUCTION + RETURN, 1)


class CliTest(support.FolderTest):
    @classmethod
    def setUpClass(cls):
        cls.module = support.compile_file(EXAMPLES / "blur.comp")
        cls.optimized = optimize(cls.module)

    def setUp(self):
        super().setUp()
        self.input, self.output = self.folder / "my shädér.spv", self.folder / "out ü.spv"
        self.input.write_bytes(self.module)

    def assert_refuses(self, status, pattern, *flags, **options):
        """One line that matches, and nothing written or left behind."""
        before = self.contents()
        done = attempt(HONE, "opt", self.input, "-o", self.output, *flags, **options)
        self.assertEqual((done.returncode, done.stdout), (status, b""), done.stderr)
        self.assertRegex(done.stderr.decode(), rf"\Ahone: .*{pattern}.*\n\Z")
        self.assertEqual(self.contents(), before)


class Files(CliTest):
    def test_a_file_gives_what_the_streams_do_and_says_nothing(self):
        done = attempt(HONE, "opt", self.input, "-o", self.output)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, b"", b""))
        self.assertEqual(self.output.read_bytes(), self.optimized)
        self.assertLess(len(self.optimized), len(self.module))

    def test_in_place_through_a_link_keeps_the_link_and_the_mode(self):
        self.input.chmod(0o640)
        self.output.symlink_to(self.input.name)
        call(HONE, "opt", self.output, "-o", self.output)
        self.assertTrue(self.output.is_symlink())
        self.assertEqual(self.input.read_bytes(), self.optimized)
        self.assertEqual(stat.S_IMODE(self.input.stat().st_mode), 0o640)

    def test_the_old_file_is_never_written_into(self):
        """So a kill at any moment leaves it whole."""
        with self.input.open("rb") as old:
            call(HONE, "opt", self.input, "-o", self.input)
            self.assertEqual(old.read(), self.module)

    def test_a_pipe_is_written_to_and_not_replaced(self):
        os.mkfifo(self.output)
        with open(os.open(self.output, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            call(HONE, "opt", self.input, "-o", self.output)
            self.assertEqual(pipe.read(), self.optimized)

    def test_a_write_that_fails_halfway_leaves_the_old_output(self):
        self.output.write_bytes(b"old")
        self.assert_refuses(1, "out ü.spv: cannot write: File too large",
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))

    def test_a_full_device_is_an_error(self):
        done = attempt("sh", "-c", '"$0" opt "$1" -o - >/dev/full', HONE, self.input)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"No space left", done.stderr)

    def test_missing_input_or_output_folder(self):
        self.assert_refuses(1, "cannot write: No such file", "-o", self.folder / "absent" / "out.spv")
        self.input.unlink()
        self.assert_refuses(1, "my shädér.spv: cannot read: No such file")

    def test_big_endian_gives_the_same_result(self):
        words = array.array("I", self.module)
        words.byteswap()
        self.assertEqual(optimize(words.tobytes()), self.optimized)

    def test_other_kinds_of_file_are_named(self):
        for seems, contents in (("GLSL source", (EXAMPLES / "blur.comp").read_bytes()),
                                ("assembly", support.disassemble(self.module).encode()),
                                ("hex dump", self.module.hex(" ").encode()),
                                ("DXIL", b"DXBC" + bytes(60)), ("empty", b""), ("not SPIR-V", bytes(64))):
            with self.subTest(seems):
                self.input.write_bytes(contents)
                self.assert_refuses(1, f"my shädér.spv: .*{seems}")

    def test_a_module_cut_short_anywhere(self):
        whole = support.compile_file(ROOT / "tests" / "shaders" / "private_made_local.comp")
        for size in [*range(4, len(whole), 28 if support.SANITIZED else 4), len(whole) - 1]:
            with self.subTest(size):
                self.input.write_bytes(whole[:size])
                self.assert_refuses(1, "my shädér.spv: .*cut short")

    def test_a_newer_module_is_copied_through_with_a_warning(self):
        self.input.write_bytes(from_the_future(self.module))
        done = attempt(HONE, "opt", self.input, "-o", self.output)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr.decode(), r"\Ahone: .*warning: .*65520.*SPIRV-Headers.*\n\Z")
        self.assertEqual(self.output.read_bytes(), self.input.read_bytes())

    def test_it_is_not_copied_when_a_change_was_asked_for(self):
        self.input.write_bytes(from_the_future(self.module))
        for flag in ("--strict", "--spec=0=1", "--freeze-spec-const", "--strip-debug", "--strip-nonsemantic",
                     "--trim-interface", "--compact-ids", "--set-spec-const-default-value=0:1"):
            with self.subTest(flag):
                self.assert_refuses(1, "65520", flag)


class Flags(CliTest):
    def test_mistakes_are_named(self):
        mistakes = ((2, "no flag --fast", "--fast"), (2, "no level -O9", "-O9"),
                    (2, "--spec needs a value", "--spec"), (2, "'many'", "-j", "many"),
                    (2, "two inputs", "second.spv"), (1, "inlining", "--disable", "inlining"),
                    (1, "RADIUZ", "--spec", "RADIUZ=2"), (1, "wide", "--spec", "RADIUS=wide"),
                    (1, "1.5", "--spec", "RADIUS=1.5"), (1, "nowhere", "--target", "nowhere"),
                    (1, "9999999999", "--spec", "RADIUS=9999999999"))
        for status, pattern, *flags in mistakes:
            with self.subTest(flags):
                self.assert_refuses(status, re.escape(pattern), *flags)
        self.assertIn(b"add -o", attempt(HONE, "opt", self.input).stderr)

    def test_a_constant_by_name_or_by_id(self):
        by_id = optimize(self.module, "--spec", "0=2", "--spec", "1=true")
        self.assertEqual(optimize(self.module, "--spec", "RADIUS=2", "--spec=VERTICAL=1"), by_id)
        self.assertEqual(support.disassemble(by_id).count("OpImageRead"), 5)

    def test_any_pass_can_be_left_out(self):
        for name in support.PASSES:
            with self.subTest(name):
                support.validate(optimize(self.module, "--disable", name))

    def test_stats_count_what_the_disassembler_does(self):
        said = attempt(HONE, "opt", "--stats", self.input, "-o", self.output).stderr.decode()
        before, after = (len(support.disassemble(m).splitlines()) for m in (self.module, self.optimized))
        self.assertRegex(said, rf"instructions +{before} -> {after} ")
        self.assertRegex(said, rf"bytes +{len(self.module)} -> {len(self.optimized)} ")
        self.assertRegex(said, r"(?s)read +[\d.]+ ms.*simplify +[\d.]+ ms.*write +[\d.]+ ms")

    def test_rules_from_a_file_are_applied_and_traced(self):
        rules = self.folder / "mine.rules"
        rules.write_text("\nfexp(a) -> fexp2(fmul(a, 1.442695)) approx\n")
        done = attempt(HONE, "opt", "--rules", rules, "--trace", self.input, "-o", self.output)
        self.assertIn(f"{rules}:2: fexp(a)", done.stderr.decode())
        self.assertIn("Exp2", support.disassemble(self.output.read_bytes()))
        rules.write_text("fexq(a) -> a\n")
        self.assert_refuses(1, "mine.rules:1:1: ", "--rules", rules)


class AsSpirvOpt(CliTest):
    def spirv_opt(self, *flags):
        link = self.folder / "spirv-opt"
        if not link.exists():
            link.symlink_to(os.path.abspath(HONE))
        return call(link, *flags, "-o", "-", stdin=self.module)

    def test_it_does_only_what_is_asked(self):
        self.assertEqual(self.spirv_opt(), optimize(self.module, "-O0"))
        self.assertEqual(self.spirv_opt("--strip-debug"), optimize(self.module, "-O0", "--strip-debug"))
        self.assertEqual(self.spirv_opt("-O"), self.optimized)
        self.assertIn("OpFunctionCall", support.disassemble(self.spirv_opt("--ssa-rewrite")))
        inlined = support.disassemble(self.spirv_opt("--merge-return", "--inline-entry-points-exhaustive"))
        self.assertNotIn("OpFunctionCall", inlined)
        self.assertRegex(inlined, r"OpVariable \S+ Function")

    def test_a_typical_build_line(self):
        line = "-O --target-env=vulkan1.2 --preserve-bindings --scalar-block-layout --scalar-replacement=0"
        self.assertEqual(self.spirv_opt(*line.split()), self.optimized)

    def test_ids_are_compact(self):
        module = self.spirv_opt("-O", "--compact-ids")
        results = re.findall(rb"(?m)^ *%\d+ = ", call("spirv-dis", "--raw-id", "-", stdin=module))
        self.assertEqual(struct.unpack_from("<I", module, 12)[0], len(results) + 1)

    def test_flags_from_a_file_however_it_was_saved(self):
        expected = self.spirv_opt("-Os", "--set-spec-const-default-value", "0:2 1:true")
        self.assertIn("OpSpecConstantTrue", support.disassemble(expected))
        clean = '# größe\n-Os\t--set-spec-const-default-value "0:2 1:true"\n'
        config = self.folder / "flags.cfg"
        for text in (clean, "\ufeff" + clean.replace("\n", "\r\n"), clean.rstrip()):
            config.write_bytes(text.encode())
            self.assertEqual(self.spirv_opt(f"-Oconfig={config}"), expected)
        config.write_text(f'"-Oconfig={config}"')
        self.assert_refuses(2, "cannot name another", f"-Oconfig={config}")

    def test_contradictions(self):
        self.assert_refuses(2, "--preserve-bindings contradicts", "--preserve-bindings", "--trim-interface")
        self.assert_refuses(2, "opencl2.0", "--target-env", "opencl2.0")

    def test_every_flag_does_what_the_manual_says(self):
        taken, refused = (ROOT / "docs" / "spirv-opt.md").read_text().split("## Refused")
        refused = re.findall(r"`(--[\w-]+)`", refused.split("\n## ")[0].replace("`--trim-interface`", ""))
        for flag in refused:
            self.assert_refuses(2, f"{flag}: hone does not", flag)
        for flag in re.findall(r"`(--[\w-]+)`", taken):
            if flag != "--version":
                support.validate(self.spirv_opt(flag))
        theirs = re.findall(r"(?m)^  (--[\w-]+)", call("spirv-opt", "--help").decode())
        self.assertEqual([flag for flag in theirs if flag not in refused and f"`{flag}" not in taken], [])


class Print(CliTest):
    def test_text_and_graph(self):
        self.assertRegex(call(HONE, "print", self.input).decode(), r"(?s)main.*loop.*fadd")
        self.assertRegex(call(HONE, "print", "--dot", "-", stdin=self.module).decode(), r"(?s)\Adigraph.*->")

    def test_names_stay_text_in_a_graph(self):
        module = self.module.replace(b"weight(i1;", b'"}\\N<&>\n{\\')
        self.assertNotEqual(module, self.module)
        drawn = call("dot", "-Tsvg", stdin=call(HONE, "print", "--dot", "-", stdin=module)).decode()
        self.assertIn(r"\x22}\x5cN&lt;&amp;&gt;\x0a{\x5c", drawn)

    def test_bad_input(self):
        done = attempt(HONE, "print", "-", stdin=b"#version 450\n")
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertRegex(done.stderr, rb"standard input: .*GLSL")


class Help(support.FolderTest):
    COMMANDS = re.findall(r"(?m)^  ([a-z]+) ", call(HONE, "--help").decode())

    def test_each_fits_a_screen_and_has_an_example(self):
        for command in [[], *([name] for name in self.COMMANDS)]:
            with self.subTest(command):
                lines = call(HONE, *command, "--help").decode().splitlines()
                self.assertLessEqual(len(lines), 24)
                self.assertLessEqual(max(map(len, lines)), 80)
                self.assertTrue(any(line.startswith("example: hone") for line in lines))
        self.assertRegex(call(HONE, "--version"), rb"\Ahone \d+\.\d+\.\d+\n\Z")

    def test_the_manual_and_the_man_page_have_every_flag(self):
        for page in ("docs/cli.md", "packaging/hone.1"):
            text = (ROOT / page).read_text().replace("\\-", "-")
            for command in self.COMMANDS:
                flags = re.findall(r"--[a-z][\w-]+", call(HONE, command, "--help").decode())
                missing = [word for word in [f"hone {command}", *flags, *support.PASSES] if word not in text]
                self.assertEqual(missing, [], page)

    def test_completion(self):
        def complete(*words):
            script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                      '_hone "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"')
            return call("bash", "-c", script, ROOT / "packaging" / "hone.bash", HONE, *words).decode().split()

        self.assertEqual(complete("pr"), ["print", "prove"])
        self.assertEqual(complete("opt", "--strip"), ["--strip-debug", "--strip-nonsemantic"])
        self.assertCountEqual(complete("opt", "--disable", ""), support.PASSES)
