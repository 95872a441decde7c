"""A quick batch of what ./dev soak does at length."""
import unittest

import support
from random_programs.check import Fault, Trial, Unusable, compile_all, trials
from random_programs.tree import shrink


class RandomPrograms(unittest.TestCase):
    def test_results_are_the_same_at_every_level(self):
        seeds = range(60 if support.SANITIZED else 200)
        outcomes = list(trials(seeds))
        self.assertEqual({trial.seed: found for trial, found in outcomes if isinstance(found, Fault)}, {})
        # Debian's glslang writes invalid SPIR-V for a few.
        self.assertLess(sum(isinstance(found, Unusable) for _, found in outcomes), len(seeds) / 8)
        once, twice = map(sum, zip(*[trial.sizes for trial, found in outcomes if found is None]))
        self.assertGreater(twice, 0.99 * once, "optimising twice should gain next to nothing")

    def test_a_seed_gives_one_program(self):
        self.assertEqual(Trial(7).source(), Trial(7).source())
        self.assertNotEqual(Trial(7).source(), Trial(8).source())

    def test_shrinking_keeps_what_matters_and_little_else(self):
        trial = next(trial for trial in map(Trial, range(100)) if "switch" in trial.source())
        whole = trial.source()
        shrink(trial.program.tree, lambda text: "switch" in text and compile_all([text])[0])
        self.assertEqual(trial.source().count("switch"), 1)
        self.assertLess(len(trial.source()), len(whole) / 2)
