"""What the test drivers share: hone itself, and the Khronos tools that make and judge its modules."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples" / "shaders"
HONE = os.environ.get("HONE", str(ROOT / "build" / "hone"))
BUILD = Path(os.environ.setdefault("HONE_BUILD", str(Path(HONE).parent)))
SANITIZED = bool(os.environ.get("HONE_SANITIZE"))
TARGET = "vulkan1.2"
LEVELS = ("-O", "-Os", "-O0")
PASSES = ("inline", "localize", "split", "promote", "simplify", "rules", "memory", "flatten", "unroll",
          "narrow", "prune", "hoist", "vectorize")


class ToolFailure(AssertionError):
    """A program that should have succeeded did not."""


def attempt(*command, stdin=b"", timeout=600, **options):
    """Runs a program whose exit status the caller will look at."""
    return subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                          timeout=timeout, **options)


def call(*command, **options):
    """Runs a program that must succeed, and returns its standard output as bytes."""
    done = attempt(*command, **options)
    if done.returncode:
        text = b"" if b"\0" in done.stdout else done.stdout[-2000:]
        said = (done.stderr + text).decode(errors="replace")
        raise ToolFailure(f"{' '.join(map(str, command))} ended with status {done.returncode}:\n{said}")
    return done.stdout


def compile_file(path, *flags, target=TARGET):
    """The module for a GLSL file, or for SPIR-V assembly if the name ends in .spvasm."""
    tool = ["spirv-as"] if path.suffix == ".spvasm" else ["glslangValidator", "-V"]
    with tempfile.NamedTemporaryFile() as output:
        call(*tool, "--target-env", target, *flags, path.name, "-o", output.name, cwd=path.parent)
        return output.read()


def compile_text(source, stage="comp", *flags, target=TARGET):
    """The same for text; `stage` is the file's suffix."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"shader.{stage}")
        path.write_text(source, encoding="utf-8")
        return compile_file(path, *flags, target=target)


def optimize(module, *flags, **options):
    return call(HONE, "opt", *flags, "-", "-o", "-", stdin=module, **options)


def specialize(module, *settings):
    """The variants that the library makes of a module that it has read once."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.spv") for i in range(len(settings) + 1)]
        paths[0].write_bytes(module)
        call(BUILD / "example_specialize", paths[0], *[w for pair in zip(settings, paths[1:]) for w in pair])
        return [path.read_bytes() for path in paths[1:]]


def validate(module, target=TARGET):
    call("spirv-val", "--target-env", target, "-", stdin=module)


def disassemble(module):
    return call("spirv-dis", "--no-color", "--no-header", "-", stdin=module).decode(errors="replace")


class FolderTest(unittest.TestCase):
    """A test with an empty folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def contents(self, folder=None):
        """The bytes of each file under a folder, by its path from there."""
        root = folder or self.folder
        return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}
