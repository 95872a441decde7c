"""Seeds each fuzzer from the project's own files, and runs it. The corpora stay in the build folder."""
import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import support  # noqa: E402
from random_programs.check import Trial, Unusable  # noqa: E402
from shader_case import Case, all_paths  # noqa: E402


def spirv_seeds():
    # inline_budget.comp is slow on purpose.
    yield from (Case(path).compile() for path in all_paths() if path.name != "inline_budget.comp")
    for seed in range(60):
        try:
            yield Trial(seed).compile()
        except Unusable:
            pass


def paragraphs(suffix):
    for path in sorted(support.ROOT.glob(f"[!b.]*/**/*{suffix}")):
        yield from re.split(rb"\n\n(?=\S)", re.sub(rb"(?m)^//.*\n", b"", path.read_bytes()))


def ops_seeds():
    """Each entry under a new name, since its own is taken, with a rule that folds it."""
    for entry in paragraphs(".ops"):
        found = re.search(rb"(?m)^op ([\w{}]+)\((.*?)\)", entry)
        if found:
            constants = b", ".join([b"1"] * (found[2].count(b",") + 1))
            renamed = re.sub(rb"(?m)^op ", b"op my_", entry)
            for add in (b"iadd", b"fadd"):
                yield b"%s\n\0%s(a, b) -> %s(a, my_%s(%s))\n" % (renamed, add, add, found[1], constants)
        else:
            yield entry


# Each with its seeds, and its longest input.
FUZZERS = {"spirv": (spirv_seeds, 8192),
           "ops": (ops_seeds, 2048),
           "rules": (lambda: paragraphs(".rules"), 2048)}


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("seconds", type=int, nargs="?", default=60, help="for each fuzzer (60)")
    parser.add_argument("names", nargs="*", metavar="fuzzer", help=f"{', '.join(FUZZERS)} (all)")
    arguments = parser.parse_args()
    if set(arguments.names) - set(FUZZERS):
        parser.error(f"the fuzzers are {', '.join(FUZZERS)}")
    subject = arguments.build / "subject.spv"
    subject.write_bytes(support.compile_file(Path(__file__).resolve().parent / "subject.comp"))
    for name in arguments.names or FUZZERS:
        seeds, longest = FUZZERS[name]
        corpus = arguments.build / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        for i, seed in enumerate(seeds()):
            (corpus / f"seed{i}").write_bytes(seed)
        if subprocess.call([arguments.build / f"fuzz_{name}", corpus, f"-max_total_time={arguments.seconds}",
                            f"-max_len={longest}", "-timeout=20", "-verbosity=0", "-print_funcs=0",
                            "-entropic_scale_per_exec_time=1",
                            "-print_final_stats=1",
                            f"-artifact_prefix={arguments.build}/{name}-"],
                           env={**os.environ, "HONE_FUZZ_MODULE": str(subject)}):
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
