"""debugger.py passes a true mark and counts a false one, whether or not the variable is still in memory."""
import unittest

import debugger
import lavapipe
import support

SOURCE = """#version 450
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Lies { uint count, given; } lies;
struct Pair { uint x, y; };
void main() {
    Pair pair = Pair(lies.given, lies.given * 3u);
    debugPrintfEXT("pair.1", pair.y ^ %du);
    lies.given = pair.x + pair.y;
}
"""


class Marks(unittest.TestCase):
    def test_the_wrong_bits_are_counted(self):
        for error in (0, 4):
            module = support.compile_text(SOURCE % error, "comp", "-gV")
            for level in ("-O0", "-O"):
                with self.subTest(error=error, level=level):
                    watched = debugger.instrument(support.optimize(module, level))
                    self.assertEqual(lavapipe.run(watched, [0, 5]), [error, 20])
