"""Runs random programs on lavapipe, and through the example back end on its simulator. Shrinks any that
differs."""
import argparse
import itertools
import sys
from collections import Counter

import routes
import support
import toy_gpu
from random_programs.check import FAILURES, Trial, Unusable
from random_programs.features import Features
from random_programs.tree import shrink


def numbers(buffers):
    """The first buffer as floats, since the sign of zero is not promised, and then the others' words."""
    return [n for i, buffer in enumerate(buffers) for n in memoryview(buffer).cast("I" if i else "f")]


def difference(trial):
    """What is wrong, as a kind and its detail, or None. Raises Unusable."""
    module = trial.compile()
    try:
        support.validate(module, trial.job.target)
        expected = numbers(routes.follow("direct", module, trial.job))
    except FAILURES as failure:
        raise Unusable(str(failure)) from None
    try:
        got = numbers(toy_gpu.run(module, trial.job))
    except FAILURES as failure:
        return "the back end fails", str(failure)
    except toy_gpu.Fault as fault:
        return "the simulator stops", str(fault)
    pairs = enumerate(zip(expected, got, strict=True))
    wrong = [f"word {i} is {b}, not {a}" for i, (a, b) in pairs if a != b]
    return ("the results differ", "; ".join(wrong[:4])) if wrong else None


def outcomes(seeds):
    """Yields each usable seed's trial with its difference."""
    for trial in map(Trial, seeds):
        try:
            yield trial, difference(trial)
        except Unusable:
            continue


def shrunk_source(trial, kind):
    def still_differs():
        try:
            return (difference(trial) or [None])[0] == kind
        except Unusable:
            return False

    shrink(trial.program.tree, still_differs)
    return trial.source()


def main():
    parser = argparse.ArgumentParser(prog="./dev simulate", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed (0)")
    parser.add_argument("--count", type=int, default=1000, help="how many programs (1000)")
    parser.add_argument("--stage", choices=("comp", "vert", "frag"), help="skip the seeds of other stages")
    parser.add_argument("--no-shrink", action="store_true", help="only name the seeds that differ")
    arguments = parser.parse_args()

    seeds = (seed for seed in itertools.count(arguments.first)
             if arguments.stage in (None, Features.of(seed).stage))
    counts, last = Counter(), None
    for trial, found in itertools.islice(outcomes(seeds), arguments.count):
        counts[found is None] += 1
        last = trial.seed
        if found:
            print(f"seed {trial.seed}: {': '.join(found)}".strip(), flush=True)
        if found and not arguments.no_shrink:
            print(shrunk_source(trial, found[0]), flush=True)
    print(f"seeds {arguments.first} to {last}: {counts[True]} the same, {counts[False]} different")
    return 1 if counts[False] else 0


if __name__ == "__main__":
    sys.exit(main())
