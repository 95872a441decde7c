"""Whole shaders from the builder: each must be valid as built and optimised, and compute what it should."""
import ctypes
import struct
import unittest

import support
import lavapipe
from hone_library import BOOL, FLOAT, FRAGMENT, INT, UINT, VERTEX, Shader

POSITION, FRAG_COORD, FRONT_FACING, FRAG_DEPTH, LOCAL_INDEX, VERTEX_INDEX = 0, 15, 17, 22, 29, 42
IMAGE_2D, IMAGE_3D, CUBE, RGBA8, R32UI = 1, 2, 3, 4, 33
OP_CONTROL_BARRIER, OP_ATOMIC_IADD = 224, 234
DEVICE, WORKGROUP, SUBGROUP, ACQUIRE_RELEASE_SHARED, INCLUSIVE_SCAN = 1, 2, 3, 0x108, 1
FUNCTION, STORAGE_BUFFER, STD140, STD430, ROW_MAJOR = 7, 12, 0, 1, 4


@unittest.skipIf(support.SANITIZED, "Python cannot load a sanitized library")
class BuiltShaders(unittest.TestCase):
    def valid(self, shader):
        modules = shader.finish()
        for module in modules:
            support.validate(module, "vulkan1.1")
        return modules

    def expect(self, shader, *runs):
        for module in self.valid(shader):
            for before, after in runs:
                self.assertEqual(lavapipe.run(module, before), after)

    def words(self):
        """A compute shader, the type of a word, and a function from an index to a pointer into its buffer."""
        s = Shader()
        word = s.numeric_type(UINT, 32, 1)
        buffer = s.storage_buffer(0, 0, word)
        return s, word, lambda index: s.element(buffer, s.uint(index))

    def test_if_else_and_phi(self):
        s, _, at = self.words()
        x = s.load(at(0))
        branch = s.if_(s.ult(x, s.uint(10)))
        small = s.imul(x, x)
        s.else_(branch)
        s.store(at(2), x)
        s.end(branch)
        s.store(at(1), s.iadd(s.phi(branch, small, s.imm_int(32, 5)), s.phi(branch, s.uint(100), x)))
        self.expect(s, ([3, 0, 0], [3, 109, 0]), ([20, 0, 0], [20, 25, 20]))

    def test_jumps_from_nested_loops(self):
        s, word, at = self.words()
        outer_count, inner_count = s.local(word), s.local(word)

        def count(pointer):
            value = s.iadd(s.load(pointer), s.uint(1))
            s.store(pointer, value)
            return value

        def when(condition, jump, *target):
            branch = s.if_(condition)
            getattr(s, jump)(*target)
            s.end(branch)

        s.store(outer_count, s.uint(0))
        outer = s.loop()
        i = count(outer_count)
        s.store(inner_count, s.uint(0))
        inner = s.loop()
        j = count(inner_count)
        when(s.ult(i, j), "continue", outer)
        when(s.ieq(j, s.uint(2)), "continue", inner)
        when(s.ieq(j, s.load(at(0))), "break", outer)
        when(s.ieq(count(at(1)), s.uint(8)), "return")
        s.end(outer)
        s.store(at(2), s.load(outer_count))
        self.expect(s, ([3, 0, 0], [3, 3, 3]), ([9, 0, 0], [9, 8, 0]))

    def test_every_arm_jumps(self):
        s, _, at = self.words()
        loop = s.loop()
        branch = s.if_(s.ieq(s.load(at(0)), s.uint(0)))
        s.return_()
        s.else_(branch)
        s.break_(loop)
        s.end(loop)
        s.store(at(0), s.uint(7))
        self.expect(s, ([0], [0]), ([1], [7]))

    def test_switch(self):
        s, _, at = self.words()
        head = s.switch(s.load(at(0)))

        def case(values, added, is_fallen_into=False):
            count = len(values)
            s.case(head, (ctypes.c_int64 * count)(*values), ctypes.c_size_t(count), is_fallen_into)
            s.store(at(1), s.iadd(s.load(at(1)), s.uint(added)))

        case([1, -2], 1)
        case([], 10, True)
        case([3], 100, True)
        case([4], 1000)
        s.return_()
        s.end(head)
        s.store(at(0), s.uint(0))
        self.expect(s, ([-2, 0], [0, 111]), ([9, 0], [0, 110]), ([3, 0], [0, 100]), ([4, 0], [4, 1000]))

    def test_functions_in_any_order(self):
        s, word, at = self.words()
        main = s.walk("entry_point", None)
        outer = s.define_function(word, *s.array([word]))
        double = s.define_function(0, *s.array([s.pointer_type(FUNCTION, word)]))
        s.store(s.parameter(double, 0), s.imul(s.load(s.parameter(double, 0)), s.uint(2)))
        s.cursor_at_end(outer)
        variable = s.local(word)
        s.store(variable, s.parameter(outer, 0))
        branch = s.if_(s.ult(s.load(variable), s.uint(5)))
        s.return_value(s.uint(77))
        s.end(branch)
        s.call(double, *s.array([variable]))
        s.return_value(s.load(variable))
        s.cursor_at_end(main)
        s.store(at(0), s.call(outer, *s.array([s.load(at(0))])))
        self.expect(s, ([4], [77]), ([6], [12]))

    def test_specialisation_constants(self):
        s, word, at = self.words()
        length = s.spec_constant(7, s.uint(2))
        last = s.element(s.local(s.array_type_of(word, length)), s.isub(length, s.uint(1)))
        s.store(last, s.imul(length, s.load(at(0))))
        s.store(at(0), s.load(last))
        for module in self.valid(s):
            self.assertEqual([lavapipe.run(module, [3], spec=spec) for spec in ({}, {7: 5})], [[6], [15]])

    def test_a_struct_goes_from_one_layout_to_another(self):
        s = Shader()
        scalar, vec2 = (s.numeric_type(FLOAT, 32, length) for length in (1, 2))
        members = [s.matrix_type(vec2, 2), s.array_type(scalar, 2), vec2]
        by_rows, by_columns = (s.struct_type(*s.array(members)) for _ in range(2))
        s.decorate(by_rows, 0, ROW_MAJOR, *s.array([]))
        source = s.resource(STORAGE_BUFFER, 0, 0, s.block_type(by_rows, STD140))
        target = s.resource(STORAGE_BUFFER, 0, 1, s.block_type(by_columns, STD430))
        whole = s.load(source)
        s.store(target, whole)
        s.store(s.element(target, s.uint(2)),
                s.instruction(b"OpMatrixTimesVector", *s.array([s.channel(whole, 0), s.channel(whole, 2)])))
        padded = struct.pack("=20f", 1, 2, 0, 0, 3, 4, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0, 10, 100, 0, 0)
        for module in self.valid(s):
            self.assertEqual(struct.unpack("=8f", lavapipe.run_buffers(module, [padded, bytes(32)])[1]),
                             (1, 3, 2, 4, 5, 6, 210, 430))

    def test_subgroups_bring_their_capability(self):
        s, word, _ = self.words()
        s.set_workgroup_size(4, 1, 1)
        slot = s.element(s.storage_buffer(0, 0, word), s.load(s.builtin(LOCAL_INDEX)))
        operands = [s.uint(SUBGROUP), s.uint(INCLUSIVE_SCAN), s.load(slot)]
        s.store(slot, s.instruction(b"OpGroupNonUniformIAdd", *s.array(operands)))
        self.expect(s, ([1, 2, 3, 4], [1, 3, 6, 10]))

    def test_long_vectors_in_variables_and_phis(self):
        s, _, at = self.words()
        eight = s.vector(*s.array([s.load(at(index)) for index in range(8)]))
        variable = s.local(s.numeric_type(INT, 32, 16))
        s.store(variable, s.vector(*s.array([eight, s.ineg(eight)])))
        s.store(s.element(variable, s.load(at(0))), s.uint(50))
        s.store(at(7), s.load(s.element(variable, s.load(at(7)))))
        loaded = s.load(variable)
        raised = s.iadd(loaded, s.uint(1))
        branch = s.if_(s.ieq(s.load(at(1)), s.uint(0)))
        s.end(branch)
        result = s.swizzle(s.phi(branch, loaded, raised), b"ipz")
        for index in range(3):
            s.store(at(index), s.channel(result, index))
        self.expect(s, ([8, 0, 2, 3, 4, 5, 6, 8], [50, 2**32 - 8, 2, 3, 4, 5, 6, 50]),
                    ([2, 1, 2, 3, 4, 5, 6, 7], [2**32 - 1, 2**32 - 6, 51, 3, 4, 5, 6, 7]))

    def test_shared_memory_barriers_and_atomics(self):
        s, word, at = self.words()
        s.set_workgroup_size(4, 1, 1)
        index, shared = s.load(s.builtin(LOCAL_INDEX)), s.shared(s.array_type(word, 4))
        s.store(s.element(shared, index), s.ishl(s.uint(1), index))
        scopes = [s.uint(WORKGROUP), s.uint(WORKGROUP), s.uint(ACQUIRE_RELEASE_SHARED)]
        s.spirv(OP_CONTROL_BARRIER, 0, *s.array(scopes), *s.array([]))
        term = s.imul(index, s.load(s.element(shared, s.isub(s.uint(3), index))))
        s.spirv(OP_ATOMIC_IADD, word, *s.array([at(0), s.uint(DEVICE), s.uint(0), term]), *s.array([]))
        self.expect(s, ([100], [100 + 1 * 4 + 2 * 2 + 3 * 1]))

    def test_buffer_strides(self):
        s = Shader()
        triples = s.storage_buffer(0, 0, s.numeric_type(UINT, 16, 3))
        s.store(s.element(s.storage_buffer(0, 1, s.numeric_type(UINT, 8, 1)), s.uint(2)),
                s.u2u8(s.channel(s.load(s.element(triples, s.uint(1))), 2)))
        for module in self.valid(s):
            self.assertEqual(lavapipe.run_buffers(module, [struct.pack("=8H", *range(8)), bytes(4)])[1],
                             b"\0\0\6\0")

    def test_vertex_shader(self):
        s = Shader(VERTEX)
        scalar, vec3, vec4 = (s.numeric_type(FLOAT, 32, length) for length in (1, 3, 4))
        block = s.uniform_buffer(0, 1, *s.array([scalar, vec3, scalar, vec4]))
        scale = s.load(s.element(s.push_constants(*s.array([scalar])), s.uint(0)))
        position = s.vector(*s.array([s.load(s.input(0, vec3)), s.float(1)]))
        s.store(s.builtin(POSITION), s.ffma(position, scale, s.load(s.element(block, s.uint(3)))))
        s.store(s.output(0, s.numeric_type(UINT, 32, 1)), s.load(s.builtin(VERTEX_INDEX)))
        self.assertEqual(s.builtin(POSITION), s.builtin(POSITION))
        text = support.disassemble(self.valid(s)[1])
        for member, offset in enumerate([0, 16, 28, 32]):
            self.assertIn(f" {member} Offset {offset}\n", text)

    def test_fragment_shader(self):
        s = Shader(FRAGMENT)
        where = s.load(s.builtin(FRAG_COORD))
        branch = s.if_(s.inot(s.load(s.builtin(FRONT_FACING))))
        s.discard()
        s.end(branch)
        colour = s.fadd(s.sample(s.texture(0, 0, IMAGE_2D), s.swizzle(where, b"xy"), 0),
                        s.sample(s.texture(0, 1, CUBE), s.swizzle(where, b"zyx"), s.float(2)))
        texel = s.load(s.input(0, s.numeric_type(UINT, 32, 3)))
        counts = s.image_load(s.storage_image(0, 2, IMAGE_3D, R32UI), texel)
        s.image_store(s.storage_image(0, 3, IMAGE_2D, RGBA8), s.swizzle(counts, b"xx"), colour)
        flag = s.local(s.numeric_type(BOOL, 1, 1))
        s.store(flag, s.imm_bool(1))
        s.store(s.builtin(FRAG_DEPTH), s.b2f32(s.load(flag)))
        s.store(s.output(0, s.numeric_type(FLOAT, 16, 4)), s.f2f16(colour))
        text = support.disassemble(self.valid(s)[1])
        for word in "OpKill ImplicitLod ExplicitLod OpImageRead OpImageWrite Flat DepthReplacing".split():
            self.assertIn(word, text)

    def test_a_pass_on_a_shader_that_was_read(self):
        source = """#version 450
            layout(binding = 0) buffer Data { ivec4 a; uvec4 b; };
            ivec4 less(ivec4 x, uvec4 y) { return x - ivec4(y).wzyx; }
            void main() { for (int i = a.x; i > 0; i = i - 1) a = less(a, b >> i); }"""
        original = support.compile_text(source, target="vulkan1.1")
        s = Shader(spirv=original)
        for function in s.walk("function", 0), s.walk("function", 1):
            inst = function
            while inst := s.walk("next", inst):
                if s.walk("opcode", inst) == s.walk("find_opcode", b"isub"):
                    s.cursor_before(inst)
                    negated = s.iadd(s.inot(s.walk("operand", inst, 1)), s.uint(1))
                    s.replace(inst, s.iadd(negated, s.walk("operand", inst, 0)))
        edited, _ = modules = s.finish(scalarize=True)
        self.assertNotRegex(support.disassemble(edited), "OpISub|OpIAdd %v")
        words = [3, 10, 20, 30, 100, 200, 300, 400]
        for module in modules:
            support.validate(module, "vulkan1.1")
            self.assertEqual(lavapipe.run(module, words), lavapipe.run(original, words))

    def test_a_built_in_is_found_in_its_block(self):
        source = "#version 450\nvoid main() { gl_Position = vec4(1); }"
        s = Shader(spirv=support.compile_text(source, "vert", target="vulkan1.1"))
        position = s.builtin(POSITION)
        s.store(position, s.fneg(s.load(position)))
        self.assertEqual(support.disassemble(self.valid(s)[1]).count("BuiltIn Position"), 1)

    def test_scalars_of_a_width_that_was_only_stored(self):
        source = """#version 450
            #extension GL_EXT_shader_16bit_storage : require
            layout(binding = 0) buffer Data { f16vec2 halves; };
            void main() { halves = f16vec2(vec2(halves).yx * 2); }"""
        for module in Shader(spirv=support.compile_text(source, target="vulkan1.1")).finish(scalarize=True):
            support.validate(module, "vulkan1.1")
            self.assertEqual(lavapipe.run(module, [0x40003c00]), [0x40004400])
