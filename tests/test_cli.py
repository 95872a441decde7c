"""`hone opt` and `hone print` on single files, as a person or a build script uses them."""
import array
import json
import os
import re
import resource
import shutil
import stat
import struct

import support
from support import EXAMPLES, HONE, ROOT, attempt, call, optimize

RETURN, UNKNOWN_INSTRUCTION = struct.pack("<HH", 253, 1), struct.pack("<HH", 65520, 1)
NOBODY = 65534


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

    def test_a_file_that_the_caller_holds_open_can_be_read_back(self):
        for mode, old in (("rb", b""), ("r+b", b""), ("r+b", b"old"), ("r+b", self.module)):
            self.output.write_bytes(old)
            with self.subTest(mode=mode, size=len(old)), self.output.open(mode) as held:
                call(HONE, "opt", self.input, "-o", self.output)
                self.assertEqual(held.read(), self.optimized)

    def test_an_open_file_by_its_number(self):
        script = 'echo first >"$2"; "$0" opt "$1" -o /dev/stdout >>"$2"'
        call("sh", "-c", script, HONE, self.input, self.output)
        self.assertEqual(self.output.read_bytes(), b"first\n" + self.optimized)
        with self.output.open("rb") as nameless:
            self.output.unlink()
            number = nameless.fileno()
            call(HONE, "opt", self.input, "-o", f"/dev/fd/{number}", pass_fds=[number])
            self.assertEqual(nameless.read(), self.optimized)
        self.assertEqual(os.listdir(self.folder), [self.input.name])

    def test_every_hard_link_gets_the_module(self):
        os.link(self.input, self.output)
        call(HONE, "opt", self.input, "-o", self.output)
        self.assertEqual((self.input.read_bytes(), self.output.read_bytes()), (self.optimized,) * 2)

    def test_links_to_a_file_that_is_not_there_yet(self):
        (self.folder / "deep").mkdir()
        self.output.symlink_to("deep/link")
        (self.folder / "deep" / "link").symlink_to("new.spv")
        call(HONE, "opt", self.input, "-o", self.output)
        self.assertEqual((self.folder / "deep" / "new.spv").read_bytes(), self.optimized)

    def test_a_link_to_itself_is_an_error_and_stays(self):
        self.output.symlink_to(self.output.name)
        done = attempt(HONE, "opt", self.input, "-o", self.output)
        self.assertEqual((done.returncode, self.output.is_symlink()), (1, True))
        self.assertIn(b"symbolic links", done.stderr)

    def test_a_file_that_cannot_be_replaced_is_written_into(self):
        """Root may replace anything, so it runs a copy of hone as nobody."""
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        program = shutil.copy(HONE, self.folder)
        self.addCleanup(self.folder.chmod, 0o700)
        self.input.chmod(0o644)
        self.folder.chmod(0o755)
        try:
            call(program, "--version", **user)
        except OSError as error:
            self.skipTest(f"cannot run a program as nobody: {error}")
        for folder_mode in (0o777, 0o555):
            self.output.write_bytes(b"old")
            self.output.chmod(0o666)
            self.folder.chmod(folder_mode)
            done = attempt(program, "opt", self.input, "-o", self.output, **user)
            self.assertEqual((done.returncode, self.output.read_bytes()), (0, self.optimized), done.stderr)
            self.assertEqual((self.output.stat().st_uid, len(os.listdir(self.folder))), (os.geteuid(), 3))

    def test_a_pipe_is_written_to_and_not_replaced(self):
        os.mkfifo(self.output)
        with open(os.open(self.output, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            call(HONE, "opt", self.input, "-o", self.output)
            self.assertEqual(pipe.read(), self.optimized)

    def test_a_write_that_fails_halfway_leaves_the_old_output(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        for is_linked in (False, True):
            if is_linked:
                os.link(self.output, self.folder / "other name")
            for old in (b"", b"old", bytes(len(self.module))):
                with self.subTest(is_linked=is_linked, size=len(old)):
                    self.output.write_bytes(old)
                    self.assert_refuses(1, "out ü.spv: cannot write: File too large", preexec_fn=limit)

    def test_a_full_device_is_an_error(self):
        for command in (("opt", self.input, "-o", "-"), ("ops", "--json"), ("eval", "iadd", "1", "2")):
            done = attempt("sh", "-c", '"$@" >/dev/full', "sh", HONE, *command)
            self.assertEqual(done.returncode, 1, command)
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


class SpecValues(CliTest):
    TYPES = {"B": "bool", "I": "int", "U": "uint", "S": "int16_t", "L": "uint64_t", "H": "float16_t",
             "F": "float", "D": "double"}

    @classmethod
    def setUpClass(cls):
        source = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        for number, (name, kind) in enumerate(cls.TYPES.items()):
            source += f"layout(constant_id = {number}) const {kind} {name} = {kind}(1);\n"
        cls.module = support.compile_text(source + "void main() {}\n", "comp")

    def value_after(self, setting):
        """As spirv-dis spells it."""
        text = support.disassemble(optimize(self.module, "--set-spec-const-default-value", setting))
        found = re.search(rf"%{setting[0]} = OpSpecConstant(?:(True|False)| \S+ (\S+))", text)
        return found[1] or found[2]

    def test_as_people_type_them(self):
        cases = {"B=FALSE": "False", "B=Off": "False", "B=0 B=VK_TRUE": "True", "U=5u": "5",
                 "U=0XFFU": "255", "U = 7": "7", "U=2,I=3": "2", "U=010": "10",
                 "I=-2147483648": "-2147483648", "I=0xffffffff": "-1", "S=-32768s": "-32768",
                 "L=18446744073709551615UL": "18446744073709551615", "F=1.5f": "1.5", "F=-.5F": "-0.5",
                 "F=2.f": "2", "F=1e2f": "100", "F=-0.0": "-0", "F=0e9": "0", "F=0x40800000": "4",
                 "F=0x3f80000f": "1.00000179", "F=0x1.fp4f": "31", "F=1e-45": "0x1p-149",
                 "F=3.4028235e38": "3.40282347e+38", "F=inf": "0x1p+128", "F=-Infinity": "-0x1p+128",
                 "F=0x1p+128": "0x1p+128", "F=NaN": "0x1.8p+128", "H=0x3e00": "0x1.8p+0",
                 "H=2.0hf": "0x1p+1", "D=0.25lf": "0.25", "D=0x4010000000000000": "4"}
        self.assertEqual({setting: self.value_after(setting) for setting in cases}, cases)

    def test_what_does_not_fit_is_refused(self):
        causes = {"out of range": "U=-1 U=4294967296 I=2147483648 I=-2147483649 I=0x100000000 S=32768 "
                                  "L=18446744073709551616 F=1e60 F=-3.5e38 F=1e-60 H=65520 D=1e400 D=1e-400",
                  "whole number": "U= U=u U=0x U=1.5 U=5f I=--1 I=true", "true or false": "B=2 B=-1 B=",
                  "every hex digit": "F=0x10 F=-0x40800000 D=0x40800000",
                  "a number": "F= F=f F=1.0u F=1e F=in", "not an id": "4294967296=1 1x=1",
                  "not ID=VALUE": "F F=1,5", "too long": "F=" + "1" * 300}
        for cause, settings in causes.items():
            for setting in settings.split():
                with self.subTest(setting):
                    self.assert_refuses(1, cause, "--spec", setting)


class Json(support.FolderTest):
    def test_any_bytes_in_a_name(self):
        # Latin-1, a character cut short, an overlong one, a surrogate and one past the last; then good ones.
        name = b"\xe9 \xe2 \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 " + '\n"\\é€😀'.encode()
        path = self.folder / os.fsdecode(name)
        rules, ops = "iadd(a, 0) -> a\n", "/// Doubles.\nop twice(x: int) -> int = x + x\n"
        for text, *command in ((rules, "rules", "--json", path),
                               (ops, "ops", "--json", "--ops", path, "twice"),
                               (rules, "prove", "--json", "--no-cache", "--timeout", "0", path)):
            with self.subTest(command[0]):
                path.write_text(text)
                printed = json.loads(call(HONE, *command).decode())
                self.assertIn(json.dumps(name.decode(errors="replace"))[1:-1], json.dumps(printed))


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
        for text in (clean, "\ufeff" + clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), clean[:-1]):
            config.write_bytes(text.encode())
            self.assertEqual(self.spirv_opt(f"-Oconfig={config}"), expected)
        config.write_text(f'"-Oconfig={config}"')
        self.assert_refuses(2, "cannot name another", f"-Oconfig={config}")

    def test_contradictions(self):
        self.assert_refuses(2, "--preserve-bindings contradicts", "--preserve-bindings", "--trim-interface")
        self.assert_refuses(2, "opencl2.0", "--target-env", "opencl2.0")

    def test_every_flag_does_what_the_manual_says(self):
        rows = re.findall(r"(?m)^\| (`-.*?) \| (done|covered|refused) \| ?(.*?) ?\|$",
                          (ROOT / "docs" / "spirv-opt.md").read_text())
        listed = [(flag, verdict, note) for flags, verdict, note in rows
                  for flag in re.findall(r"`(--[\w-]+)", flags)]
        names = [flag for flag, _, _ in listed]
        self.assertCountEqual(names, set(names))
        theirs = re.findall(r"(?m)^  (--[\w-]+)", call("spirv-opt", "--help").decode())
        tables = (ROOT / "src" / "api" / "spirv_opt_flags.c").read_text()
        ours = [f"--{name}" for text in re.findall(r'\{((?:"[^"]* "\s*)+),', tables)
                for name in re.findall(r"[\w-]+", text)]
        self.assertGreater(len(ours), 80)
        self.assertEqual(set(theirs + ours) - set(names), set())
        for flag, verdict, note in listed:
            with self.subTest(flag):
                if verdict == "refused":
                    self.assert_refuses(2, re.escape(f"{flag}: {note[:-1].replace('`', '')}"), flag)
                elif verdict == "covered":
                    self.assertEqual(self.spirv_opt("-O", flag), self.optimized)
                    passes = re.findall(r"`(\w+)`", note)
                    others = [f"--disable={name}" for name in set(support.PASSES) - {*passes, "prune"}]
                    expected = optimize(self.module, *(others if passes else ["-O0"]))
                    self.assertEqual(self.spirv_opt(flag), expected)
                elif flag not in ("--help", "--version", "--set-spec-const-default-value", "--target-env"):
                    support.validate(self.spirv_opt(flag))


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
        self.assertRegex(call(HONE, "--version"),
                         rb"\Ahone \d+\.\d+\.\d+\nSPIR-V grammar 1\.\d+ revision \d+\n\Z")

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
