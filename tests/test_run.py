"""hone run: the values that a driver gives, from files, and a clear answer when a shader goes wrong."""
import functools
import struct

import support
from support import HONE, attempt

HEAD = """#version 460
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { uint a[]; };
layout(set = 1, binding = 2) buffer Out { uint b[]; };
layout(binding = 1) uniform sampler2D picture;
layout(push_constant) uniform Push { uint n; };
layout(constant_id = 7) const uint K = 1;
shared uint s[4];
void main() {
uint me = gl_LocalInvocationIndex;
"""
LINE = HEAD.count("\n") + 1

# 2 x 2 times 2 x 2, by rows, with one of them loaded by columns.
MATRIX_PRODUCT = """#version 460
#extension GL_NV_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float d[]; };
void main() {
    fcoopmatNV<32, gl_ScopeSubgroup, 2, 2> a, b, c = fcoopmatNV<32, gl_ScopeSubgroup, 2, 2>(0.5);
    coopMatLoadNV(a, d, 0, 2, false);
    coopMatLoadNV(b, d, 4, 2, true);
    coopMatStoreNV(coopMatMulAddNV(a, b, c), d, 0, 2, false);
}
"""


@functools.cache
def compiled(body):
    return support.compile_text(HEAD + body + "\n}\n", "comp", "-g")


def packed(*words):
    return struct.pack(f"<{len(words)}I", *words)


class Run(support.FolderTest):
    def run_module(self, module, *flags):
        return attempt(HONE, "run", "-", *flags, stdin=module, cwd=self.folder)

    def run_body(self, body, *flags):
        (self.folder / "in.bin").write_bytes(packed(*range(1, 9)))
        (self.folder / "push.bin").write_bytes(packed(100))
        (self.folder / "out.bin").write_bytes(b"old")
        done = self.run_module(compiled(body), "--buffer", "0=in.bin",
                               "--zeros", "1:2=16", "--push", "push.bin", "--output", "1:2=out.bin", *flags)
        self.assertEqual((self.folder / "in.bin").read_bytes(), packed(*range(1, 9)))
        return done.returncode, (self.folder / "out.bin").read_bytes(), done.stderr.decode()

    def test_workgroups_constants_and_lengths(self):
        body = ("atomicAdd(b[0], a[gl_GlobalInvocationID.x] * K); b[1] = n + a.length();"
                "b[2] = gl_NumWorkGroups.y;")
        self.assertEqual(self.run_body(body, "--groups", "2,3", "--spec", "K=10"),
                         (0, packed(1080, 108, 3, 0), ""))

    def test_barriers_and_subgroups(self):
        body = ("s[me] = subgroupInclusiveAdd(a[me]) + subgroupShuffleXor(me, 1); barrier();"
                "b[me] = s[3 - me];")
        self.assertEqual(self.run_body(body), (0, packed(12, 9, 3, 2), ""))
        _, output, _ = self.run_body("b[me] = gl_SubgroupSize;", "--subgroup-size", "8")
        self.assertEqual(output, packed(8, 8, 8, 8))

    def test_subgroups_meet_again_after_a_loop(self):
        body = ("uint sum = 0; for (uint i = 0; i < me; i++) sum += subgroupAdd(1);"
                "b[me] = sum * 10 + subgroupAdd(1);")
        self.assertEqual(self.run_body(body)[1], packed(4, 34, 54, 64))

    def test_arrays_of_descriptors_and_addresses(self):
        module = support.compile_text("""#version 460
            #extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Far { uint v[]; };
            layout(push_constant) uniform Push { uint pad; Far far; };
            layout(binding = 3) buffer Near { uint v[]; } near[2];
            void main() { near[0].v[0] = 1; near[1].v[0] = 2; far.v[1] = near[1].v.length(); }""")
        done = self.run_module(module, "--zeros", "3=4", "--zeros", "0:3:1=8", "--address", "0:3:1=8",
                               "-o", "3=-", "-o", "0:3:1=-")
        self.assertEqual(done.stdout, packed(1, 2, 2))

    def test_cooperative_matrices(self):
        (self.folder / "data").write_bytes(struct.pack("<8f", 1, 2, 3, 4, 5, 6, 7, 8))
        done = self.run_module(support.compile_text(MATRIX_PRODUCT), "--buffer", "0=data", "-o", "0=-")
        self.assertEqual(struct.unpack("<8f", done.stdout)[:4], (17.5, 23.5, 39.5, 53.5))

    def test_what_goes_wrong_is_named_and_nothing_is_written(self):
        for body, status, words in (
                ("b[me + 1] = 1;", 1, "invocation 3 of workgroup (0, 0, 0) reaches outside the memory"),
                ("b[me] = n / (a[me] - 2);", 1, "invocation 1 of workgroup (0, 0, 0) divides by zero"),
                ("s[me + 1] = 1;", 1, "stores at an index that is out of bounds"),
                ("if (s[me] > 1) b[0] = 1;", 1, "branches on an undefined value"),
                ("if (me < 2) barrier(); else barrier();", 1, "waits at a barrier"),
                ("while (n > 0) b[0]++;", 2, "does not end within 9000 steps"),
                ("b[0] = uint(textureLod(picture, vec2(0), 0).x);", 2, "needs a GPU")):
            with self.subTest(body):
                got, output, message = self.run_body(body, "--max-steps", "9000")
                self.assertEqual((got, output), (status, b"old"))
                self.assertIn(words, message)
                self.assertIn(f"at shader.comp:{LINE}", message)

    def test_an_undefined_value_gets_a_warning(self):
        status, output, message = self.run_body("uint v; b[0] = v; b[1] = 5;")
        self.assertEqual((status, output[4:8]), (0, packed(5)))
        self.assertIn(f"warning: it stores an undefined value, at shader.comp:{LINE}", message)

    def test_mistakes_on_the_command_line(self):
        for flags, words in ((["--buffer", "0=in.bin"], "binding 0 is given two buffers"),
                             (["--buffer", "in.bin"], "does not begin with BINDING="),
                             (["--buffer", "5=absent"], "absent: cannot read"),
                             (["--output", "6=x"], "does not name one buffer"),
                             (["--zeros", "5=-1"], "--zeros takes a number"),
                             (["--groups", "1,0"], "--groups takes"),
                             (["--subgroup-size", "24"], "a power of two"),
                             (["--entry", "other"], "no compute shader named other"),
                             (["--spec", "K=1.5"], "write a whole number")):
            with self.subTest(flags):
                status, output, message = self.run_body("b[0] = K;", *flags)
                self.assertEqual((status, output), (2, b"old"))
                self.assertIn(words, message)
