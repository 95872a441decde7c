"""Checks hone on one random program: each output must be valid, and must compute what the input does."""
import contextlib
import random
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import lavapipe
import support

from .programs import Program
from .skeletons import Skeleton
from .tree import indented, shrink

# glslang keeps every variable in memory. These give some inputs the phis and merged returns that other
# compilers emit.
RESHAPINGS = (["--ssa-rewrite"],
              ["--eliminate-dead-branches", "--merge-return", "--inline-entry-points-exhaustive",
               "--scalar-replacement", "--ssa-rewrite", "--merge-blocks"])


class Unusable(Exception):
    """glslang, spirv-opt or the driver fails on the program before hone has touched it."""


@dataclass
class Fault:
    flags: list
    kind: str
    detail: str


def compile_all(sources):
    """A module or None for each source. glslc takes many files, and starting it costs more than one does."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.comp") for i in range(len(sources))]
        for path, source in zip(paths, sources):
            path.write_text(source)
        with contextlib.suppress(subprocess.TimeoutExpired):
            support.attempt("glslc", "-c", "-g", f"--target-env={support.TARGET}", *[p.name for p in paths],
                            cwd=folder, timeout=15)
        outputs = [path.with_suffix(".comp.spv") for path in paths]
        modules = [output.read_bytes() if output.exists() else None for output in outputs]
    # If glslc crashes or hangs on one file, it never reaches the rest.
    return [module or compile_all([source])[0] for module, source in zip(modules, sources)] \
        if len(sources) > 1 else modules


def without_lines(module):
    """Leaves out what glslc's -g adds."""
    op_source, op_source_continued, op_line, op_no_line = 3, 2, 8, 317
    kept, at = [module[:20]], 20
    while at < len(module):
        opcode, length = struct.unpack_from("<HH", module, at)
        if opcode not in (op_source, op_source_continued, op_line, op_no_line):
            kept.append(module[at:at + 4 * length])
        at += 4 * length
    return b"".join(kept)


class Trial:
    def __init__(self, seed):
        self.seed, self.program = seed, (Skeleton if seed % 4 == 3 else Program)(seed)
        choices = random.Random(-seed - 1)
        self.keeps_lines = choices.random() < 0.15
        self.reshaping = choices.choice([None] * 4 + list(RESHAPINGS))
        self.flag_sets = [[level] for level in support.LEVELS]
        if self.program.spec:
            values = {0: str(self.program.spec[0]), 1: str(self.program.spec[1]),
                      2: "true" if self.program.spec[2] else "false"}
            frozen = choices.sample(sorted(values), choices.choice((1, 2, 3, 3)))
            self.flag_sets.append([f"--spec={spec_id}={values[spec_id]}" for spec_id in frozen])
        elif choices.random() < 0.3:
            self.flag_sets.append([f"--disable={name}" for name in choices.sample(support.PASSES, 2)])
        self.sizes = None  # of the output of -O, and of -O applied to that

    def source(self):
        return indented(str(self.program.tree))

    def prepare(self, module):
        if not module:
            raise Unusable("glslang refused it")
        module = module if self.keeps_lines else without_lines(module)
        try:
            return support.call("spirv-opt", *self.reshaping, "-", "-o", "-", stdin=module) \
                if self.reshaping else module
        except support.ToolFailure as failure:
            raise Unusable(str(failure)) from None

    def run(self, module):
        """The floats as numbers, since the sign of zero is not promised, and then the words."""
        reals, words = lavapipe.run_buffers(module, self.program.buffers, spec=self.program.spec)
        return [*memoryview(reals).cast("f"), *memoryview(words).cast("I")]

    def check_output(self, module, flags, expected, seen):
        kind = "hone fails"
        try:
            output = support.optimize(module, "--strict", *flags, timeout=60)
            if output in seen:
                return None
            seen.add(output)
            kind = "the output is invalid"
            support.validate(output)
            if flags == ["-O"]:
                kind = "hone fails on its own output"
                self.sizes = len(output), len(support.optimize(output, "--strict", timeout=60))
            kind = "the driver fails on the output"
            got = self.run(output)
        except (support.ToolFailure, lavapipe.DriverFailure, subprocess.TimeoutExpired) as failure:
            return Fault(flags, kind, str(failure))
        wrong = [f"word {i} is {b}, not {a}" for i, (a, b) in enumerate(zip(expected, got)) if a != b]
        return Fault(flags, "the results differ", "; ".join(wrong[:4])) if wrong else None

    def check(self, module, flag_sets=None):
        """The first fault, or None. `module` is from `prepare`."""
        try:
            expected, seen = self.run(module), set()
            for flags in flag_sets or self.flag_sets:
                fault = self.check_output(module, flags, expected, seen)
                if fault:
                    support.validate(module)
                    return fault
        except (support.ToolFailure, lavapipe.DriverFailure) as failure:
            raise Unusable(str(failure)) from None
        return None

    def shrink(self, fault):
        def still_fails(text):
            try:
                found = self.check(self.prepare(compile_all([indented(text)])[0]), [fault.flags])
            except Unusable:
                return False
            return found and found.kind == fault.kind

        shrink(self.program.tree, still_fails)


def trials(seeds, batch=25):
    """Yields each seed's trial with its outcome: None, a Fault or an Unusable."""
    for first in range(0, len(seeds), batch):
        group = [Trial(seed) for seed in seeds[first:first + batch]]
        for trial, module in zip(group, compile_all([trial.source() for trial in group])):
            try:
                yield trial, trial.check(trial.prepare(module))
            except Unusable as unusable:
                yield trial, unusable
