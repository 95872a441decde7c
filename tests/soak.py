"""Runs random programs on lavapipe before and after hone, and shrinks any that shows a fault."""
import argparse
import sys
import time
from collections import Counter
from pathlib import Path

import support
from random_programs.check import Fault, compile_all, trials


def save(trial, fault, folder):
    """Leaves the source, the module that hone was given and, if there is one, its output."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = folder / f"seed{trial.seed}"
    module = trial.prepare(compile_all([trial.source()])[0])
    fault = trial.check(module, [fault.flags]) or fault
    notes = f"hone opt {' '.join(fault.flags)}: {fault.kind}\n{fault.detail}\nspec: {trial.program.spec}"
    stem.with_suffix(".comp").write_text(trial.source() + "".join(f"// {n}\n" for n in notes.splitlines()))
    stem.with_suffix(".spv").write_bytes(module)
    support.attempt(support.HONE, "opt", *fault.flags, f"{stem}.spv", "-o", f"{stem}.out.spv")
    print(f"  saved as {stem}.comp", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed (0)")
    parser.add_argument("--count", type=int, default=20000, help="how many programs (20000)")
    parser.add_argument("--faults", type=int, default=5, help="stop after this many faults (5)")
    parser.add_argument("--no-shrink", action="store_true", help="save failing programs whole")
    parser.add_argument("--out", type=Path, default=support.BUILD / "soak", help="where to save them")
    arguments = parser.parse_args()

    tally, started = Counter(), time.monotonic()

    def report():
        print(f"{tally['same']} the same, {tally['faults']} faults, {tally['unusable']} unusable; optimising "
              f"again saves {1 - tally['twice'] / tally['once'] if tally['once'] else 0:.2%}; "
              f"{time.monotonic() - started:.0f} s", flush=True)

    seeds = range(arguments.first, arguments.first + arguments.count)
    for done, (trial, outcome) in enumerate(trials(seeds)):
        if done and done % 250 == 0:
            report()
        if outcome is None:
            tally.update(same=1, once=trial.sizes[0], twice=trial.sizes[1])
        elif isinstance(outcome, Fault):
            tally.update(faults=1)
            print(f"seed {trial.seed}, {' '.join(outcome.flags)}: {outcome.kind}: {outcome.detail}",
                  flush=True)
            if not arguments.no_shrink:
                trial.shrink(outcome)
            save(trial, outcome, arguments.out)
            if tally["faults"] == arguments.faults:
                break
        else:
            tally.update(unusable=1)
            print(f"seed {trial.seed} is unusable: {' '.join(str(outcome).split())[:200]}", flush=True)
    report()
    return 1 if tally["faults"] or not tally["same"] else 0


if __name__ == "__main__":
    sys.exit(main())
