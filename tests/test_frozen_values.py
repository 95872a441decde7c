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


NESTED = """#version 450
layout(constant_id = 0) const int INNER = 2;
layout(constant_id = 1) const int ROW = 2;
layout(constant_id = 2) const int OUTPUTS = 2;
struct Part { vec4 items[INNER]; };
struct Row { vec4 items[ROW]; };
layout(binding = 0) uniform Block { Part part; vec4 after; Row grid[2]; };
layout(location = 0) out vec4 many[OUTPUTS];
layout(location = 3) out vec4 last;
void main() { many[0] = part.items[0]; last = grid[1].items[0] + after; }
"""

DERIVATIVES = """#version 450
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 4, local_size_y = 2, local_size_x_id = 0, local_size_y_id = 1) in;
layout(derivative_group_%sNV) in;
layout(binding = 0) buffer Words { float f; };
void main() { f = dFdx(f * gl_WorkGroupSize.x); }
"""

COOPERATIVE = """#version 450
#extension GL_NV_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(constant_id = 0) const int K = 8;
layout(binding = 0) buffer Words { float f[]; };
void main() {
    fcoopmatNV<32, gl_ScopeSubgroup, 16, K> a;
    fcoopmatNV<32, gl_ScopeSubgroup, K, 8> b;
    fcoopmatNV<32, gl_ScopeSubgroup, 16, 8> c;
    coopMatLoadNV(a, f, 0, 16, false);
    coopMatLoadNV(b, f, 0, 16, false);
    coopMatLoadNV(c, f, 0, 16, false);
    coopMatStoreNV(coopMatMulAddNV(a, b, c), f, 0, 16, false);
}
"""


class FrozenValues(unittest.TestCase):
    def check(self, module, fitting, causes):
        for setting in fitting:
            with self.subTest(setting):
                support.validate(support.optimize(module, "--spec", setting))
        for setting, cause in causes.items():
            with self.subTest(setting), self.assertRaisesRegex(support.ToolFailure, cause):
                support.optimize(module, "--spec", setting)

    def test_arrays_inside_others_and_at_locations(self):
        self.check(support.compile_text(NESTED, "vert"), ["0=1,1=1,2=1", "0=2,1=2,2=3"],
                   {"0=3": "runs into the next member", "1=3": "longer than its stride",
                    "2=4": "next location"})

    def test_workgroups_that_take_derivatives(self):
        self.check(support.compile_text(DERIVATIVES % "quads"), ["0=2,1=6", "0=2"],
                   {"0=3": "odd width or height", "0=4,1=1": "odd width or height"})
        self.check(support.compile_text(DERIVATIVES % "linear"), ["0=4,1=1", "0=3"],
                   {"0=3,1=2": "no multiple of 4"})

    def test_sizes_of_cooperative_matrices(self):
        text = support.disassemble(support.compile_text(COOPERATIVE))
        self.check(support.compile_text(text.replace("%K %uint_8", "%uint_8 %uint_8"), "spvasm"), ["0=8"],
                   {"0=16": "sizes do not fit"})

    @classmethod
    def setUpClass(cls):
        # Debian's glslang takes only a plain constant for the size.
        text = support.disassemble(support.compile_text(SOURCE))
        cls.module = support.compile_text(re.sub(r"%uint_16$", "%CLUSTER", text, flags=re.M), "spvasm")

    def test_each_cause_is_named(self):
        self.check(self.module, [], {"0=0": "workgroup with no invocations", "1=0": "array with no elements",
                                     "1=-1": "array with no elements", "1=3": "runs into the next member",
                                     "2=3": "no power of two"})

    def test_values_that_fit_or_reach_only_dead_code(self):
        self.check(self.module, ["0=1", "1=1", "2=4", "2=65"], {})
