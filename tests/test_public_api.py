"""The public functions: each is in the manual, and a program that only optimises links few of them."""
import re
import unittest

import support
from support import ROOT

INCLUDED_HEADER = re.compile(r"^```\{literalinclude\} (\S+\.h)\n(.*?)^```", re.M | re.S)


def declared_in(pattern):
    """Those of the opcodes are generated, and have the reference as their manual."""
    headers = "".join(path.read_text() for path in (ROOT / "include" / "hone").glob(pattern))
    return set(re.findall(r"^HONE_API\b[^;(]*?\b(hone_\w+)\s*\(", headers, re.M))


def included_part(page, path, settings):
    text = (page.parent / path).read_text()
    bounds = dict(re.findall(r'^:(start|end)-at: "(.*)"$', settings, re.M))
    text = text[text.index(bounds.get("start", "")):]
    return text[:text.index(bounds["end"]) + len(bounds["end"])] if "end" in bounds else text


def text_of(page):
    return INCLUDED_HEADER.sub(lambda block: included_part(page, *block.groups()), page.read_text())


class PublicFunctions(support.FolderTest):
    def test_the_manual_names_each(self):
        named = {name for page in (ROOT / "docs").glob("*.md") for name in re.findall(r"\w+", text_of(page))}
        self.assertIn("hone_optimize", declared_in("*.h"))
        self.assertEqual(sorted(declared_in("*.h") - named), [])

    @unittest.skipIf(support.SANITIZED, "the library needs the sanitizers' own")
    def test_a_static_link_that_only_optimizes_leaves_out_the_other_headers(self):
        program = self.folder / "program"
        support.call("cc", ROOT / "tests" / "consumer" / "consumer.c", "-I", ROOT / "include",
                     support.BUILD / "libhone.a", "-lm", "-o", program)
        linked = set(support.call("nm", "-j", "--defined-only", program).decode().split())
        self.assertIn("hone_optimize", linked)
        self.assertEqual(linked & {"hn_basic_table", "hn_scalars_pass", "hn_accesses_pass"}, set())
        self.assertEqual(sorted(name for name in linked - declared_in("hone.h")
                                if name.startswith(("hone_", "hn_builder_"))), [])
