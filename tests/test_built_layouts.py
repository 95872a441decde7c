"""The builder must lay a block out as glslang does, under each layout."""
import random
import unittest

import routes
import support
from hone_library import FLOAT, INT, UINT, Module, Shader

LAYOUTS = ("std140", "std430", "scalar")
VARIABLES, STORAGE_BUFFER, ROW_MAJOR = 2, 12, 4
NUMBERS = {"u8": (UINT, 8), "i16": (INT, 16), "f16": (FLOAT, 16), "i32": (INT, 32), "f32": (FLOAT, 32),
           "u64": (UINT, 64), "f64": (FLOAT, 64)}
SCALAR_WORDS = {"u": "uint", "i": "int", "f": "float"}
HEAD = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
"""


class RandomBlock:
    """Makes each type twice: with the builder, and as the text of a GLSL member that is named `@`."""

    def __init__(self, seed, is_row_major):
        self.choices, self.shader, self.structs = random.Random(seed), Shader(), []
        self.is_row_major = is_row_major

    def numeric(self):
        name, length = self.choices.choice(list(NUMBERS)), self.choices.randint(1, 4)
        column = self.shader.numeric_type(*NUMBERS[name], length)
        if length == 1:
            return column, f"{SCALAR_WORDS[name[0]]}{name[1:]}_t @"
        if name[0] != "f" or self.choices.random() < 0.4:
            return column, f"{name}vec{length} @"
        columns = self.choices.randint(2, 4)
        return self.shader.matrix_type(column, columns), f"{name}mat{columns}x{length} @"

    def member(self, depth):
        if depth and self.choices.random() < 0.3:
            built, body = self.members(depth - 1)
            text = f"S{len(self.structs)} @"
            self.structs.append(f"struct {text[:-2]} {{ {body} }};\n")
        else:
            built, text = self.numeric()
        while self.choices.random() < 0.3:
            length = self.choices.randint(1, 3)
            built, text = self.shader.array_type(built, length), text.replace("@", f"@[{length}]")
        return built, text

    def members(self, depth):
        members = [self.member(depth) for _ in range(self.choices.randint(1, 5))]
        built = self.shader.struct_type(*self.shader.array([each for each, _ in members]))
        for index, (_, text) in enumerate(members):
            if self.is_row_major and "mat" in text:
                self.shader.decorate(built, index, ROW_MAJOR, *self.shader.array([]))
        return built, " ".join(f"{text};".replace("@", f"m{i}") for i, (_, text) in enumerate(members))


def layout_of(module, type_):
    """Each stride, offset and order within the type."""
    info = module.type_info_of(type_)
    if info.element:
        return info.stride, layout_of(module, info.element)
    members = [module.member_info_of(type_, index) for index in range(info.length)]
    return [(each.offset, each.matrix_stride, each.is_row_major, layout_of(module, each.type))
            for each in members if each.type]


def layout_of_block(spirv):
    module = Module(spirv)
    [variable] = module.list(VARIABLES)
    layout = layout_of(module, module.variable_info_of(variable).type)
    module.module_free()
    return layout


@unittest.skipIf(support.SANITIZED, "Python cannot load a sanitized library")
class Layouts(unittest.TestCase):
    def test_random_blocks_agree_with_glslang(self):
        for seed in range(300):
            layout, is_row_major = seed % len(LAYOUTS), seed % 2
            block = RandomBlock(seed, is_row_major)
            built, body = block.members(2)
            block.shader.resource(STORAGE_BUFFER, 0, 0, block.shader.block_type(built, layout))
            qualifiers = f"binding = 0, {LAYOUTS[layout]}" + ", row_major" * is_row_major
            source = (f"{HEAD}{''.join(block.structs)}layout({qualifiers}) buffer Block {{ {body} }};\n"
                      "void main() {}\n")
            self.assertEqual(layout_of_block(block.shader.finish()[0]),
                             layout_of_block(routes.compile_glsl(source, "comp", "vulkan1.1")), source)
