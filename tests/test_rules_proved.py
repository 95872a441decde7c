"""Every built-in rule, the targets' included, goes through `hone prove`."""
import json
import unittest

import support


class BuiltInRules(unittest.TestCase):
    def test_each_is_proved_or_keeps_to_its_bound(self):
        # A sanitized build would only repeat the solvers' work, so it stops at sampling.
        flags = ["--timeout", "0"] if support.SANITIZED else []
        done = support.attempt(support.HONE, "prove", "--json", "--cache", support.BUILD / "proofs", *flags,
                               timeout=3000)
        rows = [json.loads(line) for line in done.stdout.splitlines()]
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
