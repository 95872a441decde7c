"""hone verify: it finds each kind of difference, in every stage, and allows what SPIR-V allows."""
import random
import re
import struct
import tempfile
from pathlib import Path

import interpreter
import support
from interpreter import DIFFERENT, NOT_CHECKED, SAME
from support import HONE, attempt, call

HEAD = """#version 460
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_EXT_buffer_reference : enable
#extension GL_EXT_ray_query : enable
#extension GL_EXT_ray_tracing : enable
layout(binding = 0) buffer Integers { uint u[]; };
layout(binding = 1) buffer Floats { float f[]; };
layout(binding = 2) uniform sampler2D picture;
layout(binding = 3, r32f) uniform image2D canvas;
layout(binding = 4) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Push { uint n, m; float x, y, z; };
"""
MESH = "#extension GL_EXT_mesh_shader : enable\n"
STAGE_HEADS = {
    "comp": "layout(local_size_x = 8) in; shared uint s[8];\n#define me gl_LocalInvocationIndex",
    "frag": "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 colour;",
    "vert": "layout(location = 0) in vec4 place;",
    "tesc": "layout(vertices = 3) out; layout(location = 0) out float w[];\n#define me gl_InvocationID",
    "tese": "layout(triangles) in;",
    "geom": "layout(triangles) in; layout(points, max_vertices = 4) out;",
    "task": MESH + "layout(local_size_x = 2) in; taskPayloadSharedEXT uint p[2];",
    "mesh": MESH + "layout(local_size_x = 3) in;"
                   "layout(triangles, max_vertices = 3, max_primitives = 1) out;",
    "rgen": "layout(location = 0) rayPayloadEXT float p;",
    "rchit": "layout(location = 0) rayPayloadInEXT float p; hitAttributeEXT vec2 at;",
    "rahit": "hitAttributeEXT vec2 at;",
    "rint": "hitAttributeEXT vec2 at;",
    "rmiss": "layout(location = 0) rayPayloadInEXT float p;",
    "rcall": "layout(location = 0) callableDataInEXT float p;",
}
TRACE = "traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(x), 0.0, vec3(y), 9.0, 0);"
QUERY = "rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 255, vec3(x), 0.0, vec3(y), 9.0);"

# In a body, «a|b» is a in BEFORE and b in AFTER. What stands before a @ goes outside main.
DIFFERENCES = {
    "a_stored_value": ("comp", "u[me] = n «+|-» m;"),
    "an_address": ("comp", "u[me + «1|2»] = n;"),
    "a_lost_store": ("comp", "«u[me] = n;|»"),
    "a_new_store": ("comp", "«|u[me] = n;»"),
    "a_rare_value": ("comp", "if (n == 0x12345678u && m == 77777u) u[me] = «1|2»;"),
    "a_rare_vector": ("comp", "if (all(equal(uvec2(n, m), uvec2(4242, 77777)))) u[me] = «1|2»;"),
    "a_rare_case": ("comp", "switch (n) { case 40404u: u[me] = «1|2»; }"),
    "a_far_workgroup": ("comp", "uint i = gl_WorkGroupID.z * 262144; if (i < n) u[me] = i * «2|3»;"),
    "a_spec_constant": ("comp", "layout(constant_id = 3) const int k = 0; @ if (k == 91) u[me] = «1|2»;"),
    "a_spec_default": ("comp", "layout(constant_id = 3) const uint k = «4|5»; @ u[me] = k;"),
    "a_last_bit_when_precise": ("comp", "precise float r = «(x + y) + z|x + (y + z)»; f[me] = r;"),
    "more_than_rounding": ("comp", "f[me] = x * «3.0|3.0001»;"),
    "a_new_relaxed_precision": ("comp", "«|mediump» float r = x; f[me] = r * «0.1|0.09997559»;"),
    "more_than_relaxed_rounding": ("comp", "mediump float r = x; f[me] = r * «0.1|0.101»;"),
    "a_new_nan": ("comp", "f[me] = «x|x * uintBitsToFloat(0x7fc00000u)»;"),
    "a_new_infinity": ("comp", "f[me] = «x * y|x * y / (z - z)»;"),
    "a_dropped_shift_mask": ("comp", "u[me] = n << «(m & 31)|m»;"),
    "a_new_undefined_value": ("comp", "uint v« = 0|»; u[me] = v;"),
    "a_speculated_division": ("comp", "«if (m != 0) u[me] = n / m;|uint q = n / m; if (m != 0) u[me] = q;»"),
    "a_lost_barrier": ("comp", "s[me] = me; «barrier();|» u[me] = s[7 - me];"),
    "a_load_before_its_barrier": ("comp", "s[me] = n; barrier(); uint old = s[7 - me]; barrier(); s[me] = m;"
                                          "barrier(); u[me] = «s[7 - me]|old»;"),
    "a_lost_atomic": ("comp", "atomicAdd(u[0], 1); «atomicOr(u[1], 0);|»"),
    "a_hoisted_subgroup_sum": ("comp",
                               "uint all = subgroupAdd(me); if (me < 3) u[me] = «subgroupAdd(me)|all»;"),
    "a_stale_alias": ("comp", "layout(binding = 0) buffer Twin { uint t[]; }; @"
                              "u[me] = 1; t[me] = 2; f[me] = float(«u[me]|1»);"),
    "a_device_address": ("comp", "layout(buffer_reference) buffer P { uint v[]; };"
                                 "layout(binding = 5) uniform U { P a, b; }; @ «a|b».v[me] = n;"),
    "a_stale_texel": ("comp",
                      "vec4 old = imageLoad(canvas, ivec2(me)); imageStore(canvas, ivec2(me), vec4(x));"
                      "f[me] = «imageLoad(canvas, ivec2(me))|old».r;"),
    "a_loop_with_no_end": ("comp", "for (uint i = 0; i < 4; i += «1|0») u[me] = n;"),
    "a_ray_query": ("comp",
                    QUERY + "rayQueryProceedEXT(q); f[me] = rayQueryGetIntersectionTEXT(q, «true|false»);"),
    "a_texture_coordinate": ("frag", "colour = texture(picture, uv + «0.001|0.0011»);"),
    "a_sunk_sample": ("frag", "vec4 t = texture(picture, uv); colour = vec4(0);"
                              "if (uv.x > 0.5) colour = «t|texture(picture, uv)»;"),
    "a_derivative": ("frag", "colour = vec4(«dFdx|dFdy»(uv.x));"),
    "a_discard": ("frag", "colour = vec4(1); if (uv.x «<|>» 0.5) discard;"),
    "a_store_after_demotion": ("frag", "«demote; u[0] = n;|u[0] = n; demote;»"),
    "a_position": ("vert", "gl_Position = place.«xyzw|xywz»;"),
    "a_neighbours_output": ("tesc",
                            "w[me] = float(me) * x; barrier(); gl_TessLevelOuter[me] = w[(me + «1|2») % 3];"),
    "a_tessellated_position": ("tese", "gl_Position = gl_in[«0|1»].gl_Position * gl_TessCoord.x;"),
    "an_emitted_vertex": ("geom",
                          "gl_Position = vec4(«x|y»); EmitVertex(); gl_Position = vec4(z); EmitVertex();"),
    "a_task_payload": ("task", "p[gl_LocalInvocationIndex] = «n|m»; EmitMeshTasksEXT(1, 1, 1);"),
    "a_task_count": ("task", "EmitMeshTasksEXT(«n|m», 1, 1);"),
    "a_mesh_vertex": ("mesh",
                      "SetMeshOutputsEXT(3, 1); gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position ="
                      "vec4(«x|y»);"),
    "an_outgoing_payload": ("rgen", "p = «x|y»;" + TRACE),
    "a_stale_payload": ("rgen", "p = x;" + TRACE + "f[0] = «p|x»;"),
    "a_hit": ("rchit", "p += at.«x|y»;"),
    "an_ignored_hit": ("rahit", "if (at.x > 0.5) «ignoreIntersectionEXT|terminateRayEXT»;"),
    "a_reported_attribute": ("rint", "at = vec2(«x|y»); reportIntersectionEXT(z, 0);"),
    "a_miss": ("rmiss", "«p = 0.0;|»"),
    "callable_data": ("rcall", "p *= «2.0|3.0»;"),
}
LIBERTIES = {
    "reassociation": ("comp", "f[me] = «(x + y) + z|x + (y + z)»;"),
    "cancellation": ("comp", "f[me] = «(x + 1e10) - 1e10|x»;"),
    "a_reciprocal_under_floor": ("comp", "u[me] = uint(floor(«float(n) / 3.0|float(n) * (1.0 / 3.0)»));"),
    "a_branch_on_rounding": ("comp", "if («x * 3.0 / 3.0|x» == x) u[me] = 1;"),
    "relaxed_precision": ("comp", "mediump float r = x; f[me] = r * «0.1|0.09997559»;"),
    "the_sign_of_zero": ("comp", "u[me] = floatBitsToUint(«-x * 0.0|0.0»);"),
    "an_assumed_number": ("comp", "float big = x / (y - y); f[me] = «big - big|0.0»;"),
    "a_defined_value": ("comp", "uint v«| = 7»; u[me] = v;"),
    "a_defined_shift": ("comp", "u[me] = n << «m|(m & 31)»;"),
    "a_guarded_division": ("comp", "u[me] = «n / m|m == 0 ? 5 : n / m»;"),
    "a_dead_store": ("comp", "«u[me] = m;|» u[me] = n;"),
    "a_store_of_what_is_there": ("comp", "«u[me] = u[me];|»"),
    "a_race": ("comp", "u[0] = me; uint k = subgroupAdd(n); f[me] = float(«u[0]|me» + k);"),
    "a_rounded_coordinate": ("frag", "colour = texture(picture, «uv * x * y|uv * (x * y)»);"),
    "a_hoisted_sample": ("frag", "vec4 t = texture(picture, uv); colour = vec4(0);"
                                 "if (uv.x > 0.5) colour = «texture(picture, uv)|t»;"),
    "outputs_of_a_discarded_pixel": ("frag", "colour = vec4(«1|2»); discard;"),
    "outputs_after_the_last_vertex": ("geom",
                                      "gl_Position = vec4(x); EmitVertex(); «gl_Position = vec4(y);|»"),
}


def source_of(stage, body, side):
    outside, _, inside = re.sub(r"«(.*?)\|(.*?)»", lambda choice: choice[1 + side], body).rpartition("@")
    return f"{HEAD}{STAGE_HEADS[stage]}\n{outside}\nvoid main() {{\n{inside}\n}}\n"


def pair(stage, body, *flags):
    """BEFORE and AFTER, from a body with choices in it."""
    return tuple(support.compile_text(source_of(stage, body, side), stage, *flags) for side in (0, 1))


def single(body):
    return support.compile_text(source_of("comp", body, 0))


def pairs(table):
    """The same by name, from one run of the compiler, which is slow to start."""
    with tempfile.TemporaryDirectory() as folder:
        files = {(name, side): Path(folder, f"{name}{side}.{table[name][0]}")
                 for name in table for side in (0, 1)}
        for (name, side), path in files.items():
            path.write_text(source_of(*table[name], side))
        call("glslc", "-c", f"--target-env={support.TARGET}", *files.values(), cwd=folder)
        return {name: [next(Path(folder).glob(f"{name}{side}.*spv")).read_bytes() for side in (0, 1)]
                for name in table}


class VerifyTest(support.FolderTest):
    def expect(self, status, before, after, *flags):
        got, text = interpreter.verify(before, after, *flags)
        self.assertEqual(got, status, text)
        return text


class Pairs(VerifyTest):
    def test_differences(self):
        for name, (before, after) in pairs(DIFFERENCES).items():
            with self.subTest(name):
                self.expect(DIFFERENT, before, after)
                self.expect(SAME, before, support.optimize(before))

    def test_liberties(self):
        for name, (before, after) in pairs(LIBERTIES).items():
            with self.subTest(name):
                self.assertNotEqual(before, after)
                self.expect(SAME, before, after)

    def test_strict_float_grants_nothing(self):
        self.expect(DIFFERENT, *pair(*LIBERTIES["reassociation"]), "--strict-float")

    def test_an_unknown_opcode_is_a_function_of_its_operands(self):
        multiply, unknown = (struct.pack("=HH", opcode, 5) for opcode in (132, 60000))  # of 5 words
        modules = pair("comp", "u[me] = n * («m + 1|m - 1»);")
        before, after = (module.replace(multiply, unknown) for module in modules)
        self.assertIn(unknown, before)
        self.expect(SAME, before, before)
        self.expect(DIFFERENT, before, after)

    def test_a_frozen_constant_needs_its_value(self):
        before = single(DIFFERENCES["a_spec_default"][1])
        frozen = support.optimize(before, "--spec", "k=9")
        self.expect(DIFFERENT, before, frozen)
        self.expect(SAME, before, frozen, "--spec", "k=9")
        self.expect(SAME, before, support.optimize(before, "--freeze-spec-const"))
        self.assertIn("named 'j'", self.expect(NOT_CHECKED, before, frozen, "--spec", "j=9"))


class Reports(VerifyTest):
    def test_a_difference_names_the_place_the_values_and_the_inputs(self):
        line = HEAD.count("\n") + 5
        for flag in ("-g", "-gVS"):
            text = self.expect(DIFFERENT, *pair("comp", "u[3] = n «+|-» m;", flag))
            n, m = (int(re.search(rf"Push\.{name} \(push constant, byte \d\) = (\d+)", text)[1])
                    for name in "nm")
            self.assertIn("Integers.u[3] (set 0, binding 0, byte 12)", text)
            self.assertIn(f"before: {n + m}, at shader.comp:{line}\n", text)
            self.assertIn(f"after:  {(n - m) % 2**32}, at shader.comp:{line}\n", text)

    def test_an_output_has_the_line_that_stored_it(self):
        text = self.expect(DIFFERENT, *pair("frag", "colour.y = «1|2»;\ncolour.x = 0;", "-g"))
        self.assertIn("colour[1] (location 0)", text)
        self.assertIn(f"before: 1, at shader.frag:{HEAD.count(chr(10)) + 4}\n", text)

    def test_coverage_leaves_out_what_cannot_run(self):
        module = single("if (n > 5 && n < 3) u[0] = 1;")
        text = self.expect(SAME, module, module)
        reached, blocks = re.search(r"reached (\d+) of (\d+) blocks", text).groups()
        self.assertEqual(int(reached), int(blocks) - 1)

    def test_a_change_that_rounding_hides_gets_a_warning(self):
        before, after = pair("frag", "colour = vec4(1, fract(sin(uv.x «+|-» 0.3) * 4375854.5), 0, 1);")
        self.assertIn("warning: rounding or a race could always explain the changes in colour[1]",
                      self.expect(SAME, before, after))
        self.expect(DIFFERENT, before, after, "--strict-float")
        self.assertNotIn("warning", self.expect(SAME, before, before))
        self.assertNotIn("warning", self.expect(SAME, *pair(*LIBERTIES["reassociation"])))

    def test_a_shader_that_never_ends(self):
        module = single("while (true) {}")
        self.assertIn("BEFORE does not end within", self.expect(NOT_CHECKED, module, module))

    def test_undefined_behaviour_on_every_input(self):
        module = single("u[0] = n / (m - m);")
        self.assertIn("BEFORE divides by zero", self.expect(NOT_CHECKED, module, module))

    def test_another_workgroup_size_or_entry_point(self):
        module = support.compile_text("#version 450\nlayout(local_size_x = 8) in; void main() {}")
        wider = support.compile_text("#version 450\nlayout(local_size_x = 9) in; void main() {}")
        self.assertIn("after:  9 x 1 x 1", self.expect(DIFFERENT, module, wider))
        renamed = module.replace(b"main", b"mane")
        self.assertIn("main: AFTER lacks it", self.expect(DIFFERENT, module, renamed))

    def test_bad_modules(self):
        module = single("u[0] = 1;")
        self.assertIn("AFTER: it is not a SPIR-V binary", self.expect(NOT_CHECKED, module, b"#version 450\n"))
        self.assertIn("BEFORE: it is cut short", self.expect(NOT_CHECKED, module[:-4], module))
        self.expect(NOT_CHECKED, b"", b"")

    def test_damaged_modules_get_an_answer(self):
        module = support.optimize(support.compile_file(support.EXAMPLES / "skinning.vert"), "--strip-debug")
        choices = random.Random(1)
        for _ in range(60):
            damaged = bytearray(module)
            struct.pack_into("=H", damaged, 4 * choices.randrange(5, len(module) // 4), choices.randrange(90))
            self.assertNotEqual(interpreter.verify(damaged, damaged)[0], DIFFERENT)

    def test_folders(self):
        same, other = pair(*DIFFERENCES["a_stored_value"])
        files = {"a/1.spv": same, "b/1.spv": same, "a/in/2.spv": same, "b/in/2.spv": same}
        for status, summary, changes in ((SAME, "2 with no difference, 0 different, 0 not checked", {}),
                                         (NOT_CHECKED, "0 different, 1 not checked", {"a/3.spv": same}),
                                         (DIFFERENT, "1 different, 1 not checked", {"b/in/2.spv": other})):
            files.update(changes)
            for name, module in files.items():
                (self.folder / name).parent.mkdir(exist_ok=True)
                (self.folder / name).write_bytes(module)
            done = attempt(HONE, "verify", "a", "b", cwd=self.folder)
            self.assertEqual(done.returncode, status)
            self.assertIn(summary, done.stdout.decode())
        alone, together = (attempt(HONE, "verify", "-v", jobs, "a", "b", cwd=self.folder).stdout
                           for jobs in ("-j1", "-j3"))
        self.assertEqual(alone, together)
        done = attempt(HONE, "verify", "a", "b/1.spv", cwd=self.folder)
        self.assertEqual((done.returncode, done.stderr), (2, b"hone: a is a folder, but b/1.spv is not\n"))


class WhileOptimising(support.FolderTest):
    def test_a_wrong_rule_writes_nothing(self):
        module = single("u[me] = n * 5 + m;")
        (self.folder / "wrong.rules").write_text("imul(a, 5) -> ishl(a, 2)\n")
        output = self.folder / "out.spv"
        output.write_bytes(b"old")
        done = attempt(HONE, "opt", "--verify", "--rules", self.folder / "wrong.rules", "-", "-o", output,
                       stdin=module)
        self.assertEqual((done.returncode, output.read_bytes()), (1, b"old"))
        self.assertIn(b"not written, as the output differs", done.stderr)
        call(HONE, "opt", "--verify", "-", "-o", output, stdin=module)
        self.assertEqual(output.read_bytes(), support.optimize(module))

    def test_it_knows_what_was_specialised(self):
        module = single(DIFFERENCES["a_spec_default"][1])
        for flags in (["--spec", "3=9"], ["--set-spec-const-default-value", "3:9"], ["--freeze-spec-const"]):
            self.assertEqual(support.optimize(module, "--verify", *flags), support.optimize(module, *flags))

    def test_it_allows_for_the_changes_that_were_asked_for(self):
        module = support.compile_text("""#version 450
            layout(binding = 0) uniform U { vec4 v; } both[2];
            layout(location = 0) out vec4 unread;
            void main() { unread = both[0].v; gl_Position = both[1].v * 0.1; }""", "vert")
        (self.folder / "next.spv").write_bytes(support.compile_text("#version 450\nvoid main() {}", "frag"))
        for flags in (["--next-stage", self.folder / "next.spv"], ["--descriptor-scalar-replacement"],
                      ["--relax-float-ops", "--convert-relaxed-to-half"]):
            done = attempt(HONE, "opt", "--verify", *flags, "-", "-o", "-", stdin=module)
            self.assertEqual((done.stderr, done.stdout), (b"", support.optimize(module, *flags)))

    def test_what_cannot_be_checked_is_written_with_a_warning(self):
        module = single("u[0] = n / (m - m);")
        done = attempt(HONE, "opt", "--verify", "-", "-o", "-", stdin=module)
        self.assertEqual((done.returncode, done.stdout), (0, support.optimize(module)))
        self.assertIn(b"warning: not checked", done.stderr)
