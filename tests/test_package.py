"""hone as others get it: packed, installed, fetched, and built for another machine."""
import os
import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

import support
from support import BUILD, EXAMPLES, ROOT, call

CONSUMER = ROOT / "tests" / "consumer"
HEADERS = "-DHONE_SPIRV_HEADERS=" + os.environ.get("HONE_SPIRV_HEADERS", "")


def text_of(*command, **options):
    return call(*command, **options).decode()


def build(source, folder, *settings):
    call("cmake", "-S", source, "-B", folder, "-G", "Ninja", *settings)
    call("cmake", "--build", folder, timeout=1200)


@unittest.skipIf(support.SANITIZED, "packages are made from the optimised build")
class PackageTest(support.FolderTest):
    def assert_optimizes(self, *command, sources=(EXAMPLES / "lighting.frag",), **options):
        """`command IN OUT` must give the bytes that this build's program does."""
        before, after = self.folder / "in.spv", self.folder / "out.spv"
        for source in sources:
            before.write_bytes(support.compile_file(source))
            after.unlink(missing_ok=True)
            call(*command, before, after, **options)
            self.assertEqual(after.read_bytes(), support.optimize(before.read_bytes()), source.name)


class Installed(PackageTest):
    @classmethod
    def setUpClass(cls):
        cls.packages = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.packages)
        [cls.deb] = cls.packages.glob("*.deb")
        call("dpkg-deb", "--extract", cls.deb, cls.packages / "root")
        cls.prefix = cls.packages / "root" / "usr"
        cls.library = cls.prefix / "lib" / "libhone.so"

    def test_the_program_optimizes_and_proves(self):
        hone = self.prefix / "bin" / "hone"
        self.assert_optimizes("sh", "-c", '"$0" opt "$1" -o "$2"', hone, cwd=self.folder)
        (self.folder / "mine.rules").write_text("isub(iadd(a, b), b) -> a\n")
        self.assertIn("proved", text_of(hone, "prove", "-v", "--no-cache", "mine.rules", cwd=self.folder))

    def test_the_deb_names_what_it_needs(self):
        self.assertRegex(text_of("dpkg-deb", "--field", self.deb, "Depends"), r"libc6.*libcjson1")

    def test_the_tarball_holds_the_same_files(self):
        [tarball] = self.packages.glob("*.tar.gz")
        call("tar", "-xf", tarball, "--strip-components=1", "-C", self.folder)
        files = [set(self.contents(root)) for root in (self.folder, self.prefix)]
        self.assertEqual(*files)
        self.assertLess({"share/man/man1/hone.1", "share/bash-completion/completions/hone",
                         "share/hone/hone.c", "share/hone/hone.h"}, files[0])

    def test_find_package(self):
        build(CONSUMER, self.folder, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assert_optimizes(self.folder / "from_c")
        self.assert_optimizes(self.folder / "from_cpp")

    def test_pkg_config(self):
        environment = {**os.environ, "PKG_CONFIG_PATH": str(self.prefix / "lib" / "pkgconfig"),
                       "LD_LIBRARY_PATH": str(self.prefix / "lib")}
        program = self.folder / "program"
        for static in ([], ["--static"]):
            flags = shlex.split(text_of("pkg-config", "--cflags", "--libs", *static, "hone", env=environment))
            for source in [*(ROOT / "examples").glob("*.c"), CONSUMER / "consumer.c"]:
                call("cc", *static, source, "-o", program, *flags)
            self.assert_optimizes(program, env=environment)

    def test_each_header_stands_alone_in_c_and_cpp(self):
        for header in (ROOT / "include" / "hone").iterdir():
            for language in (["cc", "-xc", "-std=c11"], ["c++", "-xc++", "-std=c++11"]):
                call(*language, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-I",
                     self.prefix / "include", "-", stdin=f"#include <hone/{header.name}>\n".encode())

    def test_the_shared_library_is_small_and_needs_only_libc(self):
        self.assertLessEqual(self.library.stat().st_size, 1_250_000)
        needed = set(re.findall(r"NEEDED +(\S+)", text_of("objdump", "-p", self.library)))
        self.assertEqual(needed - {"libm.so.6"}, {"libc.so.6"})

    def test_it_exports_exactly_what_the_headers_declare(self):
        exported = set(text_of("nm", "-Dj", "--defined-only", self.library).split())
        includes = "".join(f"#include <hone/{name}>\n" for name in os.listdir(ROOT / "include" / "hone"))
        headers = text_of("cc", "-E", "-P", "-I", self.prefix / "include", "-", stdin=includes.encode())
        declared = re.findall(r'visibility\("default"\)\)\)[^;(]*?(hone_\w+)\s*\(', headers)
        self.assertEqual(exported, set(declared))

    def test_it_cannot_exit_print_or_keep_state(self):
        imported = text_of("nm", "-Dj", "--undefined-only", self.library)
        self.assertNotRegex(imported, r"(?m)^_*(exit|abort|assert_fail|v?f?printf|f?puts|f?write|getenv)@")
        symbols = text_of("objdump", "-t", BUILD / "libhone.a")
        self.assertEqual(re.findall(r"(?m)^.* O \.t?(?:data|bss)(?!\.rel\.ro).*", symbols), [])

    def test_the_static_library_keeps_to_its_prefixes(self):
        defined = text_of("nm", "-gj", "--defined-only", self.prefix / "lib" / "libhone.a").split()
        self.assertEqual([name for name in defined if not name.startswith(("hone_", "hn_"))], [])


class FromSource(PackageTest):
    def test_fetch_content(self):
        origin = self.folder / "origin"
        shutil.copytree(ROOT, origin, ignore=lambda folder, names: [
            name for name in names if Path(folder) == ROOT and name.startswith((".", "build"))])
        for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
            call("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *step, cwd=origin)
        folder, shader = self.folder / "build", self.folder / "blur.spv"
        shader.write_bytes(support.compile_file(EXAMPLES / "blur.comp"))
        build(CONSUMER, folder, f"-DHONE_URL={origin.as_uri()}", f"-DSHADERS={shader}", HEADERS)
        self.assert_optimizes(folder / "from_c")
        self.assert_optimizes(folder / "from_cpp")
        self.assertEqual((folder / "blur.spv").read_bytes(), support.optimize(shader.read_bytes()))

        # The parent chose no build type, and has neither cJSON nor SPIRV-Headers to offer.
        [command] = re.findall(r".* -c \S*/pipeline\.c", text_of("ninja", "-C", folder, "-t", "commands"))
        self.assertLess({"-O3", "-DNDEBUG"}, set(command.split()))
        includes = [entry for entry in text_of("ninja", "-C", folder, "-t", "deps").split("\n\n")
                    if entry.startswith("_deps/hone-build/")]
        self.assertGreater(len(includes), 100)
        self.assertNotRegex("".join(includes), "cJSON|unified1|src/cli")

    def cross_build(self, system, compiler):
        """Installs the libraries, and returns the flags that link the consumer with the static one."""
        build(ROOT, self.folder / "build", f"-DCMAKE_SYSTEM_NAME={system}", f"-DCMAKE_C_COMPILER={compiler}",
              "-DCMAKE_C_FLAGS_RELEASE=-O1 -DNDEBUG", "-DHONE_WERROR=ON", HEADERS)
        call("cmake", "--install", self.folder / "build", "--prefix", self.folder)
        return [compiler, CONSUMER / "consumer.c", "-I", self.folder / "include", "-L", self.folder / "lib"]

    def test_aarch64_gives_the_same_bytes(self):
        program = self.folder / "program"
        call(*self.cross_build("Linux", "aarch64-linux-gnu-gcc"), "-static", "-lhone", "-lm", "-o", program)
        folding = [ROOT / "tests/shaders" / name for name in ("constants_fold.comp", "float_precise.comp")]
        self.assert_optimizes("qemu-aarch64", program, sources=[*EXAMPLES.iterdir(), *folding])

    def test_windows_links_statically_and_with_the_dll(self):
        link = self.cross_build("Windows", "x86_64-w64-mingw32-gcc")
        program = self.folder / "program.exe"
        for flags, imports_dll in ((["-static"], False), ([], True)):
            call(*link, *flags, "-lhone", "-o", program)
            self.assertEqual("libhone.dll" in text_of("objdump", "-p", program), imports_dll)
        headers = text_of("objdump", "-p", self.folder / "bin" / "libhone.dll")
        self.assertEqual(set(re.findall(r"DLL Name: (\S+)", headers)), {"KERNEL32.dll", "msvcrt.dll"})
        table = headers.split("Name Pointer] Table")[1]
        exported = re.findall(r"\] (\w+)", table.split("\n\n")[0])
        self.assertIn("hone_optimize", exported)
        self.assertEqual([name for name in exported if not name.startswith("hone_")], [])
