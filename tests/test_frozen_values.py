"""Values for specialisation constants that would make a module invalid give an error that says why."""
import re
import unittest

import support

SOURCE = """#version 450
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int LENGTH = 2;
layout(constant_id = 2) const uint CLUSTER = 2;
layout(binding = 0) buffer Words { uint w[LENGTH]; uint last; };
void main() {
    if (CLUSTER < 64u)
        last = subgroupClusteredAdd(w[0], 16u);
}
"""


class FrozenValues(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # Debian's glslang takes only a plain constant for the size.
        text = support.disassemble(support.compile_text(SOURCE))
        cls.module = support.compile_text(re.sub(r"%uint_16$", "%CLUSTER", text, flags=re.M), "spvasm")

    def test_each_cause_is_named(self):
        causes = {"0=0": "workgroup with no invocations", "1=0": "array with no elements",
                  "1=-1": "array with no elements", "1=3": "runs into the next member",
                  "2=3": "no power of two"}
        for setting, cause in causes.items():
            with self.subTest(setting), self.assertRaisesRegex(support.ToolFailure, cause):
                support.optimize(self.module, "--spec", setting)

    def test_values_that_fit_or_reach_only_dead_code(self):
        for setting in ("0=1", "1=1", "2=4", "2=65"):
            with self.subTest(setting):
                support.validate(support.optimize(self.module, "--spec", setting))
