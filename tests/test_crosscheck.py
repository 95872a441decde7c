"""A quick batch of what ./dev crosscheck does at length."""
import unittest
from collections import Counter

import crosscheck
import interpreter
import support


class Crosscheck(unittest.TestCase):
    def test_random_programs(self):
        seeds = range(8 if support.SANITIZED else 32)
        found = [(seed, *outcome) for seed in seeds for outcome in crosscheck.outcomes_of(seed)]
        self.assertEqual([each for each in found if each[1] in crosscheck.WRONG], [])
        counts = Counter(outcome for _, outcome, _ in found)
        self.assertGreater(counts["no difference"], len(seeds) / 2)
        self.assertGreater(counts["as lavapipe"], len(seeds) / 8)

    def test_the_examples_keep_their_meaning_and_lose_it_by_a_fault(self):
        caught = []
        for path in sorted(support.EXAMPLES.iterdir()):
            module = support.compile_file(path)
            status, text = interpreter.verify(module, support.optimize(module, "-Os"))
            self.assertEqual(status, interpreter.SAME, text)
            self.assertIn("(100%)", text)
            caught += [(kind, is_caught) for seed in range(3)
                       for kind, _, is_caught in crosscheck.catches(module, seed)]
        self.assertEqual(len({kind for kind, _ in caught}), 4)
        self.assertGreaterEqual(sum(is_caught for _, is_caught in caught), 0.9 * len(caught))
