"""Checks that no random rule which `hone prove` calls proved changes a value under the real matcher."""
import argparse
import collections
import random
import re
import sys
import tempfile
from pathlib import Path

import support
from random_rules.mutations import Mutator

BATCH = 5000
FAULTS = ("UNSOUND", "SKIPPED", "NO-SOLVER")


def reports(count, seed):
    """For each of so many different, well-formed rules: what became of it, and all that judge.c printed."""
    mutator, seen = Mutator(random.Random(seed)), set()
    with tempfile.TemporaryDirectory() as folder:
        ops = Path(folder, "twins.ops")
        ops.write_text(mutator.ops_file())
        while count:
            batch = [rule for rule in dict.fromkeys(str(mutator.rule()) for _ in range(min(count, BATCH)))
                     if rule not in seen]
            seen.update(batch)
            printed = support.call(support.BUILD / "judge_rules", ops, "-", stdin="\n".join(batch).encode(),
                                   timeout=None).decode()
            for report in re.findall(r"^\S.*(?:\n .*)*", printed, re.MULTILINE):
                if not report.startswith("ill-formed"):
                    count -= 1
                    yield report.split()[0], report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list every rule, not only the faults")
    arguments = parser.parse_args()
    fates = collections.Counter()
    for fate, report in reports(arguments.count, arguments.seed):
        fates[fate] += 1
        if arguments.verbose or fate in FAULTS:
            print(report, flush=True)
    print(", ".join(f"{count} {fate}" for fate, count in fates.most_common()))
    return any(fates[fate] for fate in FAULTS)


if __name__ == "__main__":
    sys.exit(main())
