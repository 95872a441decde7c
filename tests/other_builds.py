"""`./dev portable`: the builds that are too slow for CI must give the bytes that the normal one does.

Each works in a folder of its own under the build folder, and leaves it there for the next run.
"""
import argparse
import functools
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import builds
import support
from builds import BATCH, WARNINGS
from support import BUILD, EXAMPLES, ROOT, call

WORK = BUILD / "portable"
PORTABLE = ROOT / "tests" / "portable"
CJSON = os.environ.get("CJSON_SOURCE")
SLOW = 3600
corpus = []


@functools.cache
def batch():
    modules = {str(path): path.read_bytes() for folder in corpus for path in sorted(folder.rglob("*.spv"))}
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    return builds.Batch({**builds.sample_modules(), **modules}, folder)


class OtherBuild(unittest.TestCase):
    def setUp(self):
        self.folder = WORK / self._testMethodName.removeprefix("test_")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.shader = self.folder / "blur.spv"
        self.shader.write_bytes(support.compile_file(EXAMPLES / "blur.comp"))
        self.optimized = support.optimize(self.shader.read_bytes())

    def assert_same_bytes(self, *command):
        self.assertEqual(batch().differing(*command, timeout=SLOW), [])


class Normal(unittest.TestCase):
    def test_no_module_is_copied_through_or_refused(self):
        statuses = [status for status, _ in batch().expected]
        self.assertEqual([name for name, status in zip(batch().names, statuses[::builds.WAYS]) if status], [])


class TwoFiles(OtherBuild):
    def assert_compiles(self, *compiler):
        self.assert_same_bytes(builds.batch_of_two_files(builds.amalgamate(self.folder), *compiler))

    def test_gcc(self):
        self.assert_compiles("gcc", "-O2", *WARNINGS)

    def test_clang(self):
        self.assert_compiles("clang", "-O2", *WARNINGS)

    def test_tcc(self):
        self.assert_compiles("tcc")

    def test_i386(self):
        self.assert_compiles("gcc", "-m32", "-O1", *WARNINGS)


class Windows(OtherBuild):
    """Both libraries and the program, built by CMake and run under Wine."""

    @classmethod
    def setUpClass(cls):
        os.environ.update(WINEPREFIX=str(WORK / "wine"), WINEDEBUG="-all", LC_ALL="C.UTF-8",
                          WINEDLLOVERRIDES="mscoree,mshtml=")  # or Wine offers to download them

    def check(self, *settings):
        builds.amalgamate(self.folder)
        call("cmake", "-S", PORTABLE, "-B", self.folder, "-G", "Ninja Multi-Config", "-DHONE_WERROR=ON",
             "-DCMAKE_C_FLAGS_RELEASE=-O1 -DNDEBUG", f"-DCJSON_SOURCE={CJSON or ''}", *settings)
        call("cmake", "--build", self.folder, "--config", "Release", "--", "-k0", timeout=SLOW)
        programs = self.folder / "programs"
        for name in "batch_static", "batch_shared", "batch_two_files":
            with self.subTest(name):
                self.assert_same_bytes("wine", programs / f"{name}.exe")
        with self.subTest("program"):
            if not CJSON:
                self.skipTest("CJSON_SOURCE does not name the folder of cJSON.c")
            call("wine", programs / "platform_checks.exe")
            self.check_program(functools.partial(call, "wine", programs / "hone.exe", cwd=self.folder))

    def check_program(self, hone):
        self.assertEqual(hone("opt", "-", "-o", "-", stdin=self.shader.read_bytes()), self.optimized)
        self.assertEqual(hone("print", "blur.spv"), call(support.HONE, "print", self.shader))
        self.assertEqual(hone("ops", "--json"), call(support.HONE, "ops", "--json"))

        before, after = self.folder / "着色 🎨", self.folder / "αβγ"
        shutil.rmtree(after, ignore_errors=True)
        (before / "é").mkdir(parents=True, exist_ok=True)
        names = ["й.spv", "é/a b.spv", "é/c.spv"]
        for name in names:
            shutil.copy(self.shader, before / name)
        hone("opt", "-j", "3", before.name + "\\", "-o", after.name)
        self.assertEqual([(after / name).read_bytes() for name in names], [self.optimized] * len(names))
        hone("verify", f"{before.name}\\й.spv", f"{after.name}/й.spv")
        with self.assertRaisesRegex(support.ToolFailure, "hone: 無.spv: .*No such file"):
            hone("opt", "無.spv", "-o", "out.spv")
        # Windows unwinds each frame that longjmp leaves, and these are in code that is built to be small.
        (self.folder / "bad.rules").write_text("iadd(a, imul(b, isub(c, ))) -> a\n")
        with self.assertRaisesRegex(support.ToolFailure, "status 1:\n.*bad.rules:1:"):
            hone("opt", "--rules", "bad.rules", "blur.spv", "-o", "out.spv")

    def test_mingw(self):
        self.check("-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc")

    def test_clang_cl(self):
        self.check(f"-DCMAKE_TOOLCHAIN_FILE={PORTABLE / 'clang-cl.cmake'}")
        libraries = {path.name for path in (self.folder / "hone" / "Release").glob("*.lib")}
        self.assertLessEqual({"hone.lib", "hone_static.lib"}, libraries)


class Web(OtherBuild):
    def test_npm(self):
        builds.amalgamate(self.folder)
        package = call(ROOT / "web" / "pack", self.folder, timeout=SLOW).decode().split()[-1]
        user = self.folder / "test"  # where the tests were compiled to
        shutil.rmtree(user / "node_modules", ignore_errors=True)
        (user / "package.json").write_text('{"type": "module"}')
        call("npm", "install", "--offline", "--no-audit", "--no-package-lock", f"../{package}", cwd=user)
        call("node", "wrapper.js", cwd=user, env={**os.environ, "SHADER": str(self.shader)})
        self.assert_same_bytes("node", user / "batch.js")

    def test_emcmake(self):
        call("emcmake", "cmake", "-S", ROOT, "-B", self.folder, "-G", "Ninja", "-DHONE_WERROR=ON",
             "-DCMAKE_C_FLAGS_RELEASE=-DNDEBUG")
        call("cmake", "--build", self.folder, timeout=SLOW)
        program = self.folder / "batch.js"
        call("emcc", "-I", ROOT / "include/hone", BATCH, self.folder / "libhone.a", "-sNODERAWFS",
             "-sALLOW_MEMORY_GROWTH", "-sSTACK_SIZE=1MB", "-o", program, timeout=SLOW)
        self.assert_same_bytes("node", program)


class Recipes(OtherBuild):
    """Between them, both kinds of library."""

    def assert_serves_a_project(self, *settings):
        project = self.folder / "project"
        call("cmake", "-S", ROOT / "tests/consumer", "-B", project, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug",
             f"-DSHADERS={self.shader}", *settings)
        call("cmake", "--build", project)
        self.assertEqual((project / "blur.spv").read_bytes(), self.optimized)

    def test_vcpkg(self):
        root = os.environ.get("VCPKG_ROOT") or Path(shutil.which("vcpkg")).parents[1] / "share" / "vcpkg"
        installed = self.folder / "installed"
        shutil.rmtree(installed, ignore_errors=True)
        said = call("vcpkg", "install", "hone:x64-linux", f"--overlay-ports={ROOT / 'packaging/vcpkg'}",
                    f"--vcpkg-root={root}", f"--x-install-root={installed}", "--binarysource=clear",
                    "--disable-metrics", timeout=SLOW, env={**os.environ, "VCPKG_FORCE_SYSTEM_BINARIES": "1"})
        self.assertNotIn(b"post-build check problem", said)
        self.assert_serves_a_project(f"-DCMAKE_PREFIX_PATH={installed / 'x64-linux'}")

    def test_conan(self):
        conan = functools.partial(call, "conan", env={**os.environ, "CONAN_HOME": str(self.folder / "home")},
                                  timeout=SLOW)
        settings = ["--no-remote", "-s", "build_type=Debug", "-o", "hone/*:shared=True"]
        conan("profile", "detect", "--force")
        conan("create", ROOT / "packaging" / "conan", *settings)
        conan("install", "--requires=hone/[*]", "-g", "CMakeDeps", "-of", self.folder, *settings)
        self.assert_serves_a_project(f"-DCMAKE_PREFIX_PATH={self.folder}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev portable")
    parser.add_argument("folders", nargs="*", type=Path, help="more modules to compare the builds on")
    parser.add_argument("-k", action="append", default=[], help="only the checks with this in their names")
    arguments = parser.parse_args()
    corpus += [folder.resolve(strict=True) for folder in arguments.folders]
    unittest.main(argv=[sys.argv[0], "-v", *(f"-k{word}" for word in arguments.k)])
