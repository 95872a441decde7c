"""Every built-in rule, the targets' included, goes through `hone prove`."""
import json
import unittest

import support


def prove(seconds):
    done = support.attempt(support.HONE, "prove", "--json", "--cache", support.BUILD / "proofs",
                           "--timeout", seconds, timeout=3000)
    return done, [json.loads(line) for line in done.stdout.splitlines()]


class BuiltInRules(unittest.TestCase):
    def test_each_is_proved_or_keeps_to_its_bound(self):
        # A sanitized build would only repeat the solvers' work, so it stops at sampling.
        done, rows = prove(0 if support.SANITIZED else 10)
        if not support.SANITIZED and any(row["verdict"] == "tested" for row in rows):
            done, rows = prove(60)  # for a slow machine; the cache has all that was settled
        self.assertEqual([row for row in rows if row["verdict"] in ("refuted", "error")], [])
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        files = {str(path.relative_to(support.ROOT)) for path in support.ROOT.glob("rules/**/*.rules")}
        self.assertEqual({row["file"] for row in rows}, files)
        approximate = [row["rule"] for row in rows if row["verdict"] == "approx"]
        self.assertEqual([rule for rule in approximate if " within " not in rule], [])
        if not support.SANITIZED:
            self.assertEqual([row for row in rows if row["verdict"] == "tested"], [])


if __name__ == "__main__":
    unittest.main()
