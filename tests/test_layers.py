"""The folders of src/ depend on each other one way only, and the public headers on none of them."""
import graphlib
import re
import unittest
from pathlib import PurePosixPath

from support import ROOT

PROGRAM = {"cli", "gen", "platform", "prove", "suggest", "verify"}


def includes_under(root):
    """For each folder, the other folders that it includes from, each with a file that does so."""
    folders = {}
    for path in sorted(root.rglob("*.[ch]")):
        own = path.parent.relative_to(root).as_posix()
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
            other = str(PurePosixPath(header).parent)
            if other != own:
                folders.setdefault(own, {})[other] = f"{path.relative_to(root)} includes {header}"
    return folders


def top(folder):
    return folder.split("/")[0]


class Layers(unittest.TestCase):
    folders = includes_under(ROOT / "src")

    def assert_no_circle(self, folders):
        try:
            graphlib.TopologicalSorter(folders).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1]
            self.fail("\n".join(folders[user][used] for used, user in zip(circle, circle[1:])))

    def assert_none(self, is_forbidden):
        self.assertEqual([example for own, others in self.folders.items() for other, example in others.items()
                          if is_forbidden(own, other)], [])

    def test_no_folders_include_each_other(self):
        self.assert_no_circle(self.folders)

    def test_a_circle_would_be_named(self):
        with self.assertRaisesRegex(AssertionError, "planted"):
            self.assert_no_circle({**self.folders, "base": {"opt/flow": "planted"}})

    def test_the_library_takes_nothing_from_the_program(self):
        self.assert_none(lambda own, other: top(own) not in PROGRAM and top(other) in PROGRAM)

    def test_the_passes_the_reader_and_the_writer_meet_only_in_the_ir(self):
        self.assert_none(lambda own, other: {top(own), top(other)} == {"opt", "spirv"})

    def test_the_public_headers_and_their_users_need_no_other(self):
        for folder in "include", "examples", "stand-in":
            for path in (ROOT / folder).rglob("*.[ch]*"):
                text = path.read_text() if path.suffix in (".c", ".h", ".cpp") else ""
                for header in re.findall(r'^#include ["<](.*)[">]', text, re.M):
                    self.assertFalse((ROOT / "src" / header).exists(), f"{path} includes {header}")
