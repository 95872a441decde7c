"""hone_add_shaders, in a project that finds an installed hone."""
import os
import re
import tempfile
import unittest
from pathlib import Path

import support
from support import BUILD, EXAMPLES, attempt, call

SHADER = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "scale.glsl"
layout(binding = 0) buffer Data { float value; };
void main() { value *= SCALE + OFFSET; }
"""
PROJECT = """cmake_minimum_required(VERSION 3.12)
project(game ${LANGUAGE})
find_package(hone REQUIRED)
add_custom_target(game ALL)
hone_add_shaders(game SOURCES "${FOLDER}/scale.comp" COMPILE_FLAGS -DOFFSET=${OFFSET} OUTPUTS made)
hone_add_shaders(game SOURCES ready/blur.spv BASE_DIRECTORY ready OUTPUT_DIRECTORY out FLAGS ${FLAGS})
file(WRITE ${CMAKE_BINARY_DIR}/made.txt "${made}")
"""


@unittest.skipIf(support.SANITIZED, "the project would have to link the sanitizers")
class AddShaders(support.FolderTest):
    @classmethod
    def setUpClass(cls):
        cls.prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        call("cmake", "--install", BUILD, "--prefix", cls.prefix)
        cls.blur = support.compile_file(EXAMPLES / "blur.comp")

    def make_project(self, shaders):
        self.build, self.shaders = self.folder / "build", shaders
        self.both = ["blur.spv", f"{shaders}/scale.comp.spv"]
        files = {"CMakeLists.txt": PROJECT.encode(), f"{shaders}/scale.comp": SHADER.encode(),
                 f"{shaders}/scale.glsl": b"#define SCALE 10\n", "ready/blur.spv": self.blur}
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(text)

    def configure(self, *settings):
        call("cmake", "-S", self.folder, "-B", self.build, f"-DCMAKE_PREFIX_PATH={self.prefix}", *settings)

    def remade(self):
        return sorted(re.findall(r"Optimising (.*)", call("cmake", "--build", self.build).decode()))

    def assert_scales_by(self, factor):
        path = self.build / self.both[1]
        self.assertEqual((self.build / "made.txt").read_text(), str(path))
        self.assertRegex(support.disassemble(path.read_bytes()), rf"OpFMul .*%float_{factor}\b")

    def assert_follows_changes(self, *settings):
        self.configure("-DOFFSET=1", f"-DFOLDER={self.shaders}", *settings)
        self.assertEqual(self.remade(), self.both)
        self.assert_scales_by(11)
        self.assertEqual(self.remade(), [])

        (self.folder / self.shaders / "scale.glsl").write_text("#define SCALE 20\n")
        self.assertEqual(self.remade(), self.both[1:])
        self.assert_scales_by(21)

        flags = ["-Os", "--strip-debug", "--strict-float", "--spec=0=2", "--spec=1=true", "--disable=unroll"]
        self.configure("-DOFFSET=2", "-DFLAGS=" + ";".join(flags))
        self.assertEqual(self.remade(), self.both)
        self.assert_scales_by(22)
        self.assertEqual((self.build / "out/blur.spv").read_bytes(), support.optimize(self.blur, *flags))

    def test_cpp_with_ninja_and_glslang(self):
        self.make_project("my shaders")
        self.assert_follows_changes("-GNinja", "-DLANGUAGE=CXX")
        (self.folder / "ready/blur.spv").write_bytes(self.blur[:22])
        failed = attempt("cmake", "--build", self.build)
        self.assertNotEqual(failed.returncode, 0)
        self.assertRegex(failed.stdout.decode(), r"hone: \S*ready/blur.spv: \w")

    def test_make_with_glslc_and_the_program(self):
        self.make_project("shaders")  # glslc does not escape a blank in the list of what it read
        self.assert_follows_changes("-GUnix Makefiles", f"-DHONE_PROGRAM={self.prefix}/bin/hone",
                                    "-DLANGUAGE=C", "-DHONE_SHADER_COMPILER=/usr/bin/glslc")
        os.utime(self.prefix / "bin" / "hone")
        self.assertEqual(self.remade(), self.both)
