"""Variants that the library makes of one module compute what the module does with the same constants."""
import itertools
import unittest

import lavapipe
import support

UBERSHADER = """#version 450
layout(constant_id = 0) const uint MODE = 0;
layout(constant_id = 1) const bool EARLY = false;
layout(constant_id = 2) const uint COUNT = 2;
layout(binding = 0) buffer Words { uint w[]; };
uint combine(uint x) {
    switch (MODE) {
    case 0: x *= 1001u;
    case 1: x += 1002u; if (x > 9000u) break; x ^= 1003u;
    case 2: if (EARLY) return x - 1004u; x |= 1005u; break;
    case 3: if (w[1] > 2u) return 1006u; else return x * 1007u;
    }
    switch (w[2]) {
    case 3: x += 5u;
    default: x *= 3u;
    }
    return x;
}
void main() {
    uint kept[COUNT];
    for (uint i = 0; i < COUNT; i++) {
        kept[i] = combine(w[i]);
        if (EARLY && MODE == 1u)
            break;
        if (MODE == 4u)
            continue;
        w[i + 4u] = kept[i];
    }
    if (EARLY)
        return;
    w[3] = kept[0] + 1008u;
}
"""
BUFFER = [7, 9000, 3, 0, 0, 0, 0]


class Variants(unittest.TestCase):
    def test_each_computes_the_same(self):
        choices = [dict(enumerate(values)) for values in itertools.product(range(5), (0, 1), (1, 3))]
        settings = [" ".join(f"{key}={value}" for key, value in spec.items()) for spec in choices]
        module = support.compile_text(UBERSHADER)
        for spec, variant in zip(choices, support.specialize(module, *settings)):
            with self.subTest(spec):
                support.validate(variant)
                self.assertEqual(lavapipe.run(variant, BUFFER), lavapipe.run(module, BUFFER, spec=spec))

    def test_only_what_survives_is_left(self):
        for flags in ((), ("-g",), ("-gVS",)):
            with self.subTest(flags):
                module = support.compile_text(UBERSHADER, "comp", *flags)
                variant, = support.specialize(module, "0=2 1=1 2=1")
                support.validate(variant)
                text = support.disassemble(variant)
                self.assertEqual([n for n in range(1001, 1009) if f"%uint_{n} " in text], [1004])

    def test_values_that_spoil_the_module_are_an_error(self):
        with self.assertRaisesRegex(support.ToolFailure, "array with no elements"):
            support.specialize(support.compile_text(UBERSHADER), "2=0")
