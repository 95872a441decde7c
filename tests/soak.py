"""Runs random programs before and after hone, by every route, and shrinks any that shows a fault."""
import argparse
import sys
import time
from collections import Counter
from pathlib import Path

import routes
import support
from random_programs.check import Fault, trials

REPORT_EVERY = 250


def one_line(text):
    return " ".join(str(text).split())[:300]


def save(trial, fault, folder):
    """Leaves the source, the module that hone was given and, if there is one, its output."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = folder / f"seed{trial.seed}"
    source = stem.with_suffix(f".{trial.job.stage}")
    notes = f"hone opt {' '.join(trial.flags)}: {fault.kind}\n{fault.detail}\nspec: {trial.program.spec}"
    source.write_text(trial.source() + "".join(f"// {note}\n" for note in notes.splitlines()))
    stem.with_suffix(".spv").write_bytes(trial.compile())
    support.attempt(support.HONE, "opt", *trial.flags, f"{stem}.spv", "-o", f"{stem}.out.spv")
    print(f"  saved as {source}", flush=True)


class Tally:
    def __init__(self, first):
        self.first, self.started = first, time.monotonic()
        self.counts, self.passed, self.excused = Counter(), Counter(), Counter()

    def add(self, trial, outcome):
        self.counts.update(seeds=1)
        if outcome is None:
            self.counts.update(same=1, once=trial.sizes[0], twice=trial.sizes[1],
                               all_three=set(routes.RUNNING) <= set(trial.passed))
            self.passed.update(trial.passed)
            self.excused.update(list(trial.excused))
        else:
            self.counts["faults" if isinstance(outcome, Fault) else "unusable"] += 1

    def report(self):
        counts = self.counts
        by_route = ", ".join(f"{route} {count}" + f" (+{self.excused[route]})" * (route in self.excused)
                             for route, count in self.passed.items())
        print(f"seeds {self.first} to {self.first + counts['seeds'] - 1}: {counts['same']} the same, "
              f"{counts['all_three']} of them by all three routes; {counts['faults']} faults; "
              f"{counts['unusable']} unusable; {time.monotonic() - self.started:.0f} s\n"
              f"  by route (+ the translator's own faults): {by_route}\n"
              f"  optimising again saves {1 - counts['twice'] / counts['once'] if counts['once'] else 0:.2%}",
              flush=True)


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed (0)")
    parser.add_argument("--count", type=int, default=20000, help="how many programs (20000)")
    parser.add_argument("--faults", type=int, default=5, help="stop after this many faults (5)")
    parser.add_argument("--no-shrink", action="store_true", help="save failing programs whole")
    parser.add_argument("--verbose", action="store_true", help="show the translators' own faults too")
    parser.add_argument("--out", type=Path, default=support.BUILD / "soak", help="where to save them")
    arguments = parser.parse_args()

    tally = Tally(arguments.first)
    for trial, outcome in trials(range(arguments.first, arguments.first + arguments.count)):
        if tally.counts["seeds"] and tally.counts["seeds"] % REPORT_EVERY == 0:
            tally.report()
        tally.add(trial, outcome)
        for excuse in trial.excused.values() if arguments.verbose else ():
            print(f"seed {trial.seed} is excused: {excuse.kind}: {one_line(excuse.detail)}", flush=True)
        if isinstance(outcome, Fault):
            print(f"seed {trial.seed}, {' '.join(trial.flags)}: {outcome.kind}: {one_line(outcome.detail)}",
                  flush=True)
            if not arguments.no_shrink:
                trial.shrink(outcome)
                outcome = trial.recheck(outcome) or outcome
            save(trial, outcome, arguments.out)
            if tally.counts["faults"] == arguments.faults:
                break
        elif outcome:
            print(f"seed {trial.seed} is unusable: {one_line(outcome)}", flush=True)
    tally.report()
    return 1 if tally.counts["faults"] or not tally.counts["same"] else 0


if __name__ == "__main__":
    sys.exit(main())
