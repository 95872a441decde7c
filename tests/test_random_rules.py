"""A short, seeded run of random_rules/. `./dev random-rules` is the long one."""
import collections
import unittest

import support
from random_rules.check import FAULTS, reports


class RandomRules(unittest.TestCase):
    def test_none_that_is_proved_changes_a_value(self):
        count = 500 if support.SANITIZED else 4000
        found = list(reports(count, seed=1))
        self.assertEqual([report for fate, report in found if fate in FAULTS], [])
        fates = collections.Counter(fate for fate, _ in found)
        self.assertGreater(min(fates["harmless"], fates["refuted"]), count / 5, fates)


if __name__ == "__main__":
    unittest.main()
