"""`hone rules --suggest`."""
import json
import re
import unittest

import lavapipe
import support

SHADER = """#version 450
    layout(binding = 0) buffer Words { uint w[]; };
    void main() {
        uint a = w[0], b = w[1], c = w[2], d = w[3];
        w[0] = (a | b) - (a & b);
        w[1] = (c | d) - (c & d);
        w[2] = (a * c + d) ^ b;
        w[3] = (b + 7u) * 3u - (d << 2u);
    }"""


class Suggest(support.FolderTest):
    def suggest(self, *flags):
        return support.attempt(support.HONE, "rules", "--suggest", self.folder, *flags)

    def test_a_cheaper_equal_is_found_proved_and_counted(self):
        module = support.compile_text(SHADER)
        (self.folder / "inner").mkdir()
        for name in "a.spv", "inner/b.spv":
            (self.folder / name).write_bytes(module)
        done = self.suggest()
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.decode(),
                         "isub(once ior(a, b), once iand(a, b)) -> ixor(a, b)  // 4 times in 2 shaders\n")
        proved = support.call(support.HONE, "prove", "--json", "--no-cache", "-", stdin=done.stdout)
        self.assertEqual(json.loads(proved)["verdict"], "proved")

        (self.folder / "found.rules").write_bytes(done.stdout)
        before = support.optimize(module)
        after = support.optimize(module, "--rules", self.folder / "found.rules")
        self.assertIn(f"{2 * len(before)} -> {2 * len(after)} bytes", done.stderr.decode())
        self.assertEqual(lavapipe.run(after, [12, 10, 9, 3]), lavapipe.run(module, [12, 10, 9, 3]))

    def test_a_module_that_cannot_be_read_is_named_once_and_the_rest_are_used(self):
        (self.folder / "good.spv").write_bytes(support.compile_text(SHADER))
        (self.folder / "bad.spv").write_bytes(b"not SPIR-V, nor anything like it")
        done = self.suggest()
        self.assertEqual(done.returncode, 1)
        self.assertEqual(len(re.findall(rb"bad\.spv", done.stderr)), 1)
        self.assertIn(b"2 times in 1 shader", done.stdout)

    def test_mistakes(self):
        for flags, status, cause in (((), 1, b"no .spv file"), (("--top", "0"), 2, b"a positive number"),
                                     (("--json",), 2, b"no other flag")):
            done = self.suggest(*flags)
            self.assertEqual(done.returncode, status)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
