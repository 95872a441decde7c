"""Sets hone's interpreter against the optimiser, against lavapipe, and against faults that were planted."""
import argparse
import sys
from collections import Counter
from pathlib import Path

import interpreter
import planted_faults
import support
from interpreter import DIFFERENT, SAME
from random_programs.check import FAILURES, Trial, Unusable

VERDICTS = ("no difference", "different", "not checked")  # by the exit status of hone verify
WRONG = ("different", "not as lavapipe")


def beside_lavapipe(trial, module):
    """The outcome of one compute shader under hone run, and what there is to say of it."""
    try:
        expected = trial.run("direct", module)
    except FAILURES as failure:
        return "unusable", str(failure)
    try:
        buffers = interpreter.run_buffers(module, trial.job.buffers, trial.job.spec)
    except support.ToolFailure as failure:
        return "not as lavapipe", str(failure)
    got = [n for i, buffer in enumerate(buffers) for n in memoryview(buffer).cast("I" if i else "f")]
    wrong = [f"word {i} is {b}, not {a}" for i, (a, b) in enumerate(zip(expected, got)) if a != b]
    return "not as lavapipe" if wrong else "as lavapipe", "; ".join(wrong[:4])


def outcomes_of(seed, verifies=True):
    """Yields what comes of one random program. lavapipe ignores the float modes, which hone run obeys."""
    trial = Trial(seed)
    runs = trial.job.stage == "comp" and not trial.features.images and not trial.features.float_mode
    if not runs and not verifies:
        return
    try:
        module = trial.compile()
        if verifies:
            support.validate(module, trial.job.target)
    except (Unusable, *FAILURES) as failure:
        yield "unusable", str(failure)
        return
    if verifies:
        flags = [flag for flag in trial.flags if flag.startswith(("--spec", "--strict-float"))]
        status, text = interpreter.verify(module, support.optimize(module, *trial.flags), *flags)
        yield VERDICTS[status], text if status != SAME else ""
    if runs:
        yield beside_lavapipe(trial, module)


def try_programs(arguments):
    counts = Counter()
    for seed in range(arguments.first, arguments.first + arguments.count):
        for outcome, detail in outcomes_of(seed, seed % arguments.verify_every == 0):
            counts[outcome] += 1
            if detail:
                print(f"seed {seed}: {outcome}: {' '.join(detail.split())[:400]}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items())))
    return not counts or any(counts[outcome] for outcome in WRONG)


def catches(module, seed):
    """Yields each kind of fault, the id where it was planted in hone's output, and whether it was caught."""
    optimized = support.optimize(module)
    for kind, result, faulty in planted_faults.plant(optimized, seed):
        yield kind, result, interpreter.verify(optimized, faulty)[0] == DIFFERENT


def try_faults(arguments):
    planted, caught = Counter(), Counter()
    for path in sorted(arguments.folder.rglob("*.spv"))[::arguments.every]:
        for kind, result, is_caught in catches(path.read_bytes(), path.name):
            planted.update((kind, "all"))
            caught.update((kind, "all") * is_caught)
            if not is_caught:
                print(f"{path}: missed: {kind}, at %{result} of hone's output", flush=True)
    for kind, count in planted.most_common()[::-1]:
        print(f"{kind}: {caught[kind]} of {count} caught ({caught[kind] / count:.0%})")
    return not planted


def main():
    parser = argparse.ArgumentParser(prog="./dev crosscheck", description=__doc__)
    commands = parser.add_subparsers(required=True)
    programs = commands.add_parser("programs", help="hone verify and hone run on random programs")
    programs.add_argument("--first", type=int, default=0, help="the first seed (0)")
    programs.add_argument("--count", type=int, default=2500, help="how many seeds (2500)")
    programs.add_argument("--verify-every", type=int, default=1, metavar="N",
                          help="give only every Nth to hone verify, which is the slower")
    programs.set_defaults(action=try_programs)
    faults = commands.add_parser("faults", help="the share of planted faults that hone verify catches")
    faults.add_argument("folder", type=Path, help="of .spv files")
    faults.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth file")
    faults.set_defaults(action=try_faults)
    arguments = parser.parse_args()
    return int(arguments.action(arguments))


if __name__ == "__main__":
    sys.exit(main())
