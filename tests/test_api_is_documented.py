"""Every public function is named in the manual. Those of the opcodes have the reference instead."""
import re
import unittest

from support import ROOT

INCLUDED_HEADER = re.compile(r"^```\{literalinclude\} (\S+\.h)\n(.*?)^```", re.M | re.S)


def included_part(page, path, settings):
    text = (page.parent / path).read_text()
    bounds = dict(re.findall(r'^:(start|end)-at: "(.*)"$', settings, re.M))
    text = text[text.index(bounds.get("start", "")):]
    return text[:text.index(bounds["end"]) + len(bounds["end"])] if "end" in bounds else text


def text_of(page):
    return INCLUDED_HEADER.sub(lambda block: included_part(page, *block.groups()), page.read_text())


class Manual(unittest.TestCase):
    def test_it_names_every_public_function(self):
        headers = "".join(path.read_text() for path in (ROOT / "include" / "hone").glob("*.h"))
        declared = set(re.findall(r"^HONE_API\b[^;(]*?\b(hone_\w+)\s*\(", headers, re.M))
        named = {name for page in (ROOT / "docs").glob("*.md") for name in re.findall(r"\w+", text_of(page))}
        self.assertIn("hone_optimize", declared)
        self.assertEqual(sorted(declared - named), [])
