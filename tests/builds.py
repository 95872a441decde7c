"""Other builds of the library, and whether they give the bytes that the normal one does."""
import struct
from concurrent.futures import ThreadPoolExecutor

import support
from support import BUILD, ROOT, call

BATCH = ROOT / "tests" / "portable" / "batch.c"
WAYS = 3  # in which batch.c optimises each module
WARNINGS = ("-Wall", "-Wextra", "-Werror")


def amalgamate(folder):
    call(ROOT / "tools" / "amalgamate", BUILD, folder)
    return folder


def sample_modules():
    """The example shaders and those of the tests that fold floats, by name."""
    tests = ROOT / "tests" / "shaders"
    paths = [*support.EXAMPLES.iterdir(), tests / "constants_fold.comp", tests / "float_precise.comp"]
    with ThreadPoolExecutor() as pool:
        return dict(zip((path.name for path in paths), pool.map(support.compile_file, paths)))


class Batch:
    """Modules, and what the normal build makes of them."""

    def __init__(self, modules, folder):
        self.names, self.input, self.output = list(modules), folder / "batch.in", folder / "batch.out"
        self.input.write_bytes(b"".join(struct.pack("<I", len(each)) + each for each in modules.values()))
        self.expected = self.results(BUILD / "batch")

    def results(self, *command, **options):
        """A status and bytes for each module and way."""
        self.output.unlink(missing_ok=True)
        call(*command, self.input, self.output, **options)
        data, at, results = self.output.read_bytes(), 0, []
        while at < len(data):
            status, size = struct.unpack_from("<iI", data, at)
            at += 8 + size
            results.append((status, data[at - size:at]))
        assert len(results) == WAYS * len(self.names)
        return results

    def differing(self, *command, **options):
        """The names of the modules of which this build of batch.c makes something else."""
        pairs = enumerate(zip(self.expected, self.results(*command, **options)))
        return sorted({self.names[index // WAYS] for index, (ours, theirs) in pairs if ours != theirs})


def batch_of_two_files(two_files, compiler, *flags):
    """Builds batch.c with `compiler FLAGS -c hone.c`, and returns the program."""
    program = two_files / "batch.exe"
    call(compiler, *flags, "-c", "hone.c", cwd=two_files, timeout=1800)
    call(compiler, *flags, "-I.", BATCH, "hone.o", "-lm", "-o", program, cwd=two_files)
    return program
