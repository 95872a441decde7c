"""Every built-in rule, the targets' included, goes through `hone prove`."""
import collections
import json
import unittest

import support


class BuiltInRules(unittest.TestCase):
    def test_none_is_refuted_and_nearly_all_are_proved(self):
        # A sanitized build would only repeat the solvers' work, so it stops at sampling.
        flags = ["--timeout", "0"] if support.SANITIZED else []
        done = support.attempt(support.HONE, "prove", "--json", "--cache", support.BUILD / "proofs", *flags,
                               timeout=3000)
        rows = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual([row for row in rows if row["verdict"] in ("refuted", "error")], [])
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        files = {str(path.relative_to(support.ROOT)) for path in support.ROOT.glob("rules/**/*.rules")}
        self.assertEqual({row["file"] for row in rows}, files)
        counts = collections.Counter(row["verdict"] for row in rows)
        if not support.SANITIZED:
            self.assertGreaterEqual(counts["proved"] + counts["real"], 0.95 * (len(rows) - counts["approx"]),
                                    [row["rule"] for row in rows if row["verdict"] == "tested"])


if __name__ == "__main__":
    unittest.main()
