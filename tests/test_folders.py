"""`hone opt` on a folder."""
import os
import pty
import subprocess

import support
from support import HONE, attempt


class Folders(support.FolderTest):
    @classmethod
    def setUpClass(cls):
        examples = [support.compile_file(path) for path in support.EXAMPLES.iterdir()]
        cls.modules = {f"{place}{i}.spv": module for i, module in enumerate(examples)
                       for place in ("", "deep/er/", "with späce/")}
        cls.optimized = {name: support.optimize(module) for name, module in cls.modules.items()}

    def setUp(self):
        super().setUp()
        self.input, self.output = self.folder / "in", self.folder / "new" / "out"
        for name, module in self.modules.items():
            (self.input / name).parent.mkdir(parents=True, exist_ok=True)
            (self.input / name).write_bytes(module)

    def test_the_tree_is_mirrored_whatever_the_number_of_threads(self):
        (self.input / "notes.txt").write_text("not a shader")
        (self.input / "deep" / "round").symlink_to("..")
        sizes = [sum(map(len, modules.values())) for modules in (self.modules, self.optimized)]
        summary = "hone: {} optimised, 0 copied through, 0 failed; {} bytes became {}\n"
        summary = summary.format(len(self.modules), *sizes)
        for jobs in ("1", "5"):
            done = attempt(HONE, "opt", "-j", jobs, f"{self.input}/", "-o", self.output / jobs)
            self.assertEqual((done.returncode, done.stderr.decode()), (0, summary))
            self.assertEqual(self.contents(self.output / jobs), self.optimized)

    def test_a_bad_file_fails_the_run_but_not_the_others(self):
        (self.input / "00 bad.spv").write_text("#version 450")
        done = attempt(HONE, "opt", "--stats", self.input, "-o", self.output)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, rb"(?s)00 bad.spv: not SPIR-V.* 1 failed.*instructions")
        self.assertEqual(self.contents(self.output), self.optimized)

    def test_in_place(self):
        support.call(HONE, "opt", self.input, "-o", self.input)
        self.assertEqual(self.contents(self.input), self.optimized)

    def test_an_output_inside_the_input_is_not_taken_for_input(self):
        for _ in range(2):
            support.call(HONE, "opt", self.input, "-o", self.input / "out")
        self.assertEqual(self.contents(self.input / "out"), self.optimized)

    def test_nothing_to_read_or_nowhere_to_write(self):
        self.output.mkdir(parents=True)
        for source, target, cause in ((self.output, self.output, b"no .spv file"),
                                      (self.input, self.input / "0.spv", b"must be one too")):
            done = attempt(HONE, "opt", source, "-o", target)
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def test_progress_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run([HONE, "opt", self.input, "-o", self.output], stderr=theirs, check=True)
        self.assertIn(f"\r1 of {len(self.modules)}".encode(), os.read(ours, 4096))
