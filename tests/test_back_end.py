"""The example back end: on its simulator, a shader must do what it does on lavapipe."""
import unittest

import simulate
import support


class RandomPrograms(unittest.TestCase):
    def test_results_are_lavapipes(self):
        outcomes = list(simulate.outcomes(range(24 if support.SANITIZED else 40)))
        self.assertEqual({trial.seed: found for trial, found in outcomes if found}, {})
        self.assertEqual({trial.job.stage for trial, _ in outcomes}, {"comp", "vert", "frag"})
