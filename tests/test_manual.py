"""The commands of the README and the manual work, and their C compiles. docs/testing.md says how."""
import os
import re
import shutil
from collections import namedtuple

import support
from support import BUILD, EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^((?:<!--(?:(?!-->).)*-->\s*)*)^```([^\n]*)\n(.*?)^```", re.M | re.S)
NOTE = re.compile(r"<!-- *(\w+):\s*(.*?)\s*-->", re.S)
DEFINITION = re.compile(r"^#[^\n]*\n|^(?:static|typedef|int main)\b[^\n]*?(?:;$|\{.*?^\}[^\n]*)", re.M | re.S)
AT_HAND = """
hone_module *module; hone_options options; hone_message message; hone_buffer out; hone_rules *rules;
hone_builder *b; const void *words, *spirv; size_t size;
"""

Block = namedtuple("Block", "line language text notes")


def blocks_of(text):
    return [Block(text.count("\n", 0, found.start(2)) + 1, found[2], found[3], NOTE.findall(found[1]))
            for found in BLOCK.finditer(text)]


def as_program(block):
    """A C file that has the block's definitions, and then a function of its statements."""
    headers = [f"hone/{name}" for name in sorted(os.listdir(ROOT / "include" / "hone"))]
    headers += ["stdbool.h", "stdio.h", "stdlib.h", "string.h"]
    given = [text for kind, text in block.notes if kind == "given"]
    return "\n".join([*(f"#include <{name}>" for name in headers), AT_HAND, *given,
                      *DEFINITION.findall(block.text),
                      "int statements(void) {", DEFINITION.sub("", block.text), "return 0; }"])


class PageTest(support.FolderTest):
    @classmethod
    def setUpClass(cls):
        cls.modules = {source.stem: support.compile_file(source) for source in EXAMPLES.iterdir()
                       if source.stem in ("blur", "lighting", "skinning")}

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        for name in "build", "shaders":
            (self.folder / name).mkdir()
        (self.folder / "tools").symlink_to(ROOT / "tools")
        (self.folder / "build" / "hone").symlink_to(os.path.abspath(support.HONE))
        for name, module in {**self.modules, "shader": self.modules["blur"]}.items():
            (self.folder / f"{name}.spv").write_bytes(module)
            (self.folder / "shaders" / f"{name}.spv").write_bytes(module)
        self.environment = {**os.environ, "PATH": f"{self.folder}/build:{os.environ['PATH']}",
                            "HOME": str(self.folder), "XDG_CACHE_HOME": str(self.folder)}

    def shell(self, script):
        done = support.attempt("bash", "-e", "-o", "pipefail", "-c", f"exec 2>&1\n{script}", cwd=self.folder,
                               env=self.environment)
        return done.returncode, done.stdout.decode(errors="replace")

    def assert_succeeds(self, script):
        status, output = self.shell(script)
        self.assertEqual(status, 0, f"\n{script}\n{output[-2000:]}")

    def assert_session(self, text):
        moves = ""
        for command, shown in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", text):
            if command.startswith("cd "):
                moves += command
            elif not shown.strip():
                self.assert_succeeds(moves + command)
            else:
                pieces = [re.escape(piece.strip()) for line in shown.splitlines()
                          for piece in line.split("...")]
                self.assertRegex(self.shell(moves + command)[1], "(?s)" + ".*?".join(filter(None, pieces)))

    def assert_block_holds(self, block):
        for kind, text in block.notes:
            self.assertIn(kind, ("file", "setup", "given", "untested"))
            if kind == "untested":
                return
            if kind == "setup":
                self.assert_succeeds(text)
            elif kind == "file":
                (self.folder / text).write_text(block.text, encoding="utf-8")
        if block.language == "sh":
            self.assert_succeeds(block.text)
        elif block.language == "console":
            self.assert_session(block.text)
        elif block.language == "c":
            support.call("cc", "-std=c11", "-Wall", "-Werror", "-Wno-unused", "-fsyntax-only", "-xc", "-",
                         "-I", ROOT / "include", "-I", BUILD / "include", stdin=as_program(block).encode())


class Manual(PageTest):
    """One test for each page."""


def page_test(page):
    def test(self):
        for block in blocks_of(page.read_text(encoding="utf-8")):
            with self.subTest(f"{page.name}:{block.line}"):
                self.assert_block_holds(block)
    return test


for each_page in PAGES:
    if "```" in each_page.read_text(encoding="utf-8"):
        setattr(Manual, "test_" + each_page.stem.lower().replace("-", "_"), page_test(each_page))


class Convention(PageTest):
    def test_what_is_untrue_fails(self):
        for text in ("```sh\nhone opt --no-such-flag shader.spv -o out.spv\ntrue\n```",
                     "```console\n$ hone eval iadd@32 1 2\n4 (0x00000004)\n```",
                     "```console\n$ hone print missing.spv\n```",
                     "```c\nhone_no_such_function(module);\n```",
                     "```c\nhone_module_free(&message);\n```",
                     "<!-- unteste: a slip -->\n```sh\ntrue\n```"):
            [block] = blocks_of(text)
            with self.subTest(text), self.assertRaises(AssertionError):
                self.assert_block_holds(block)
