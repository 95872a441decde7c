"""A quick batch of what ./dev soak does at length."""
import unittest
from collections import Counter

import routes
import support
from random_programs.check import Fault, Trial, Unusable, trials
from random_programs.tree import shrink


class RandomPrograms(unittest.TestCase):
    def test_results_are_the_same_by_every_route(self):
        seeds = range(48 if support.SANITIZED else 120)
        outcomes = list(trials(seeds))
        self.assertEqual({trial.seed: found for trial, found in outcomes if isinstance(found, Fault)}, {})
        # Debian's glslang writes invalid SPIR-V for a few.
        self.assertLess(sum(isinstance(found, Unusable) for _, found in outcomes), len(seeds) / 8)
        tried = Counter(route for trial, _ in outcomes for route in trial.routes)
        passed = Counter(route for trial, _ in outcomes for route in trial.passed)
        for route, count in tried.items():
            self.assertGreater(passed[route], count / 2, f"too few programs get through {route}")
        once, twice = map(sum, zip(*[trial.sizes for trial, found in outcomes if found is None]))
        self.assertGreater(twice, 0.98 * once, "optimising twice should gain next to nothing")

    def test_a_seed_gives_one_program(self):
        self.assertEqual(Trial(7).source(), Trial(7).source())
        self.assertNotEqual(Trial(7).source(), Trial(15).source())

    def test_shrinking_keeps_what_matters_and_little_else(self):
        trial = next(trial for trial in map(Trial, range(100)) if "switch" in trial.source())
        whole = str(trial.program.tree)

        def still_has_a_switch():
            try:
                return "switch" in trial.source() and routes.compile_glsl(trial.source(), trial.job.stage,
                                                                          trial.job.target)
            except support.ToolFailure:
                return False

        shrink(trial.program.tree, still_has_a_switch)
        self.assertEqual(trial.source().count("switch"), 1)
        self.assertLess(len(str(trial.program.tree)), len(whole) / 2)
