"""hone.c and hone.h, with the compilers that take seconds. `./dev portable` tries the rest."""
import shutil
import tempfile
import unittest
from pathlib import Path

import builds
import support
from support import ROOT, attempt, call


@unittest.skipIf(support.SANITIZED, "the two files are the same from every build")
class TwoFiles(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = builds.amalgamate(Path(cls.enterClassContext(tempfile.TemporaryDirectory())))
        cls.batch = builds.Batch(builds.sample_modules(), cls.folder)

    def test_the_samples_are_optimised(self):
        self.assertEqual({status for status, _ in self.batch.expected}, {0})

    def test_tcc_gives_the_same_bytes(self):
        self.assertEqual(self.batch.differing(builds.batch_of_two_files(self.folder, "tcc")), [])

    def test_clang_gives_the_same_bytes_and_only_public_functions(self):
        program = builds.batch_of_two_files(self.folder, "clang", *builds.WARNINGS)
        self.assertEqual(self.batch.differing(program), [])
        symbols = call("nm", "-g", "--defined-only", self.folder / "hone.o").decode()
        self.assertIn(" T hone_optimize\n", symbols)
        self.assertNotRegex(symbols, " T (?!hone_)")

    def test_gcc_has_no_warning_and_refuses_fast_arithmetic(self):
        call("gcc", *builds.WARNINGS, "-fsyntax-only", self.folder / "hone.c")
        refusal = attempt("gcc", "-ffast-math", "-M", self.folder / "hone.c")
        self.assertIn(b"build hone with -fno-fast-math", refusal.stderr)

    def test_the_header_is_cpp_too(self):
        call("c++", "-xc++", "-std=c++11", *builds.WARNINGS, "-Wpedantic", "-fsyntax-only", "hone.h",
             cwd=self.folder)


class Clashes(support.FolderTest):
    """The tool on a small library whose files use the same names for different things."""

    FILES = {
        "include/hone/hone.h": "int hone_one(void);\nint hone_two(void);\n",
        "src/shared.h": "typedef struct List { int count; } List;\nint hn_twice(int n);\n",
        "src/one.h": "typedef struct State { char c; } State;\nenum { BASE = 1 };\n#define STEP 10\n",
        "src/two.h": "typedef struct State { char c[2]; } State;\nenum { BASE = 2 };\n#define STEP 20\n",
        "src/a/pass.c": """
            #include <string.h>
            #include "one.h"
            #include "shared.h"
            #define LOCAL 100
            typedef struct Item { int count, (*visit)(void); } Item;
            enum { FIRST = 1000, LAST };
            static int visit(void) { return LOCAL + STEP + BASE + LAST + (int)strlen("count"); }
            static int count(List list) { return list.count + (int)sizeof(State); }
            static int (*const table[])(List) = {count};
            int hn_twice(int n) { return 2 * n; }
            int hone_one(void) {
                Item item = {.count = 3, .visit = visit}, items[] = {item, item, item};
                return items[2].visit() + table[0]((List){item.count});
            }""",
        "src/b/pass.c": """
            #include "shared.h"
            #include "two.h"
            #define LOCAL 200
            typedef int Item;
            enum { LAST = 2000 };
            static const Item table = 4, count = 5, visit = 6, strlen = 7;
            int hone_two(void) {
                int sum = LOCAL + STEP + BASE + LAST + table + count + visit + strlen;
                return hn_twice(sum) + (int)sizeof(State);
            }""",
    }

    def test_each_file_keeps_its_meaning(self):
        for name in ("tools/amalgamate", "packaging/amalgamation.in", "LICENSE"):
            (self.folder / name).parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / name, self.folder / name)
        listing = "".join(f"{self.folder / name}\n" for name in self.FILES)
        main = """#include <stdio.h>
            #include "hone.h"
            int main(void) { printf("%d %d", hone_one(), hone_two()); }"""
        files = {**self.FILES, "build/generated/library.txt": "1.0\n" + listing, "main.c": main}
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text + "\n" * (not text.endswith("\n")), newline="\r\n")
        call(self.folder / "tools/amalgamate", self.folder / "build", self.folder)
        for compiler in ("gcc", "tcc"):
            call(compiler, *builds.WARNINGS, "hone.c", "main.c", "-o", "program", cwd=self.folder)
            self.assertEqual(call(self.folder / "program"), b"1121 4490")
