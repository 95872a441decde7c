"""`hone opt` on a folder."""
import os
import pty
import shutil
import signal
import subprocess
import time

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

    def test_nor_is_it_through_a_link(self):
        support.call(HONE, "opt", self.input, "-o", self.input / "out")
        (self.input / "latest").symlink_to("out/deep")
        (self.input / "latest.spv").symlink_to("out/0.spv")
        support.call(HONE, "opt", self.input, "-o", self.input / "out")
        self.assertEqual(self.contents(self.input / "out"), self.optimized)

    def test_in_place_a_file_with_several_names_is_optimised_once(self):
        os.link(self.input / "0.spv", self.input / "hard.spv")
        (self.input / "soft.spv").symlink_to("0.spv")
        done = attempt(HONE, "opt", self.input, "-o", self.input)
        self.assertIn(f"{len(self.modules)} optimised, 0 copied through, 0 failed", done.stderr.decode())
        for name in ("0.spv", "hard.spv", "soft.spv"):
            self.assertEqual((self.input / name).read_bytes(), self.optimized["0.spv"])

    def test_no_output_lands_on_another(self):
        self.output.mkdir(parents=True)
        (self.output / "0.spv").write_bytes(b"old")
        os.link(self.output / "0.spv", self.output / "1.spv")
        done = attempt(HONE, "opt", self.input, "-o", self.output)
        self.assertEqual(done.returncode, 1)
        self.assertEqual((self.output / "0.spv").read_bytes(), self.optimized["0.spv"])
        self.assertRegex(done.stderr, rb"1.spv: cannot write: it is the same file as the output .*/0.spv")

    def test_no_output_lands_on_an_input(self):
        (self.input / "in").mkdir()
        (self.input / "in" / "0.spv").write_bytes(self.modules["1.spv"])
        done = attempt(HONE, "opt", self.input, "-o", self.folder)
        self.assertEqual((done.returncode, (self.input / "0.spv").read_bytes()), (1, self.modules["0.spv"]))
        self.assertIn(b"the same file as the input", done.stderr)

    def interrupt_a_write(self, number, whole):
        """Stops hone until it is caught with a temporary file, and signals it then. Returns its status."""
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir(parents=True)
        with subprocess.Popen([HONE, "opt", "-j3", self.folder / "large", "-o", self.output],
                              stderr=subprocess.DEVNULL,
                              preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as child:
            caught = False
            while not caught and child.poll() is None:
                os.kill(child.pid, signal.SIGSTOP)
                os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                caught = bool(set(os.listdir(self.output)) - whole)
                if caught:
                    os.kill(child.pid, number)
                os.kill(child.pid, signal.SIGCONT)
                time.sleep(0.0005)
        return child.returncode

    def test_an_interrupt_leaves_only_whole_outputs(self):
        source = "#version 450\nvoid main() {}\n" + "// A long text makes each write take a while.\n" * 5000
        module = support.compile_text(source, "comp", "-g")
        names = {f"{i}.spv" for i in range(20)}
        (self.folder / "large").mkdir()
        for name in names:
            (self.folder / "large" / name).write_bytes(module)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number):
                self.assertIn(-number, (self.interrupt_a_write(number, names) for _ in range(200)))
                left = self.contents(self.output)
                self.assertLessEqual(set(left), names)
                self.assertEqual(set(left.values()), {support.optimize(module)})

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
