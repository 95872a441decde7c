"""A shader under shaders/, with what its comments say must hold. docs/testing.md gives the format."""
import operator
import re
import shlex
import struct
from collections import defaultdict

import routes
import support

WORDS = 256
DIRECTIVE = re.compile(r"^(?://|;) (?:\[(.*?)\] )?([a-z]+): +(.*?)\s*$", re.M)
CHECKS = ("has", "lacks", "removes", "count")
SETTINGS = ("compile", "target", "input", "expect", "spec", "entry", "through")
STAGES = {"Vertex": "vert", "TessellationControl": "tesc", "TessellationEvaluation": "tese",
          "Geometry": "geom", "Fragment": "frag", "GLCompute": "comp"}


def word(text):
    if "." in text:
        return struct.unpack("=I", struct.pack("=f", float(text)))[0]
    return int(text, 0) & 0xFFFFFFFF


class Case:
    def __init__(self, path):
        self.path = path
        self.checks = {level: [] for level in support.LEVELS}  # by the flags for hone
        settings = defaultdict(list)
        for flags, key, value in DIRECTIVE.findall(path.read_text(encoding="utf-8")):
            if key in CHECKS:
                for each in support.LEVELS if flags == "*" else [flags or "-O"]:
                    self.checks.setdefault(each, []).append((key, value))
            elif key in SETTINGS:
                settings[key] += shlex.split(value)
            else:
                raise ValueError(f"{path}: no directive '{key}'")
        self.compile_flags = settings["compile"]
        self.target = (settings["target"] or [support.TARGET])[0]
        self.entry = (settings["entry"] or ["main"])[0]
        self.through = settings["through"]
        self.input = [word(text) for text in settings["input"]]
        self.expect = [None if text == "_" else word(text) for text in settings["expect"]]
        self.spec = {int(key): word(value) for key, value in (pair.split("=") for pair in settings["spec"])}

    def job(self, module_listing):
        """What to run it with by the routes of `through`."""
        words = self.input + [0] * (WORDS - len(self.input))
        stage = STAGES.get(re.search(rf'OpEntryPoint (\w+) \S+ "{self.entry}"', module_listing)[1])
        buffers = [struct.pack(f"={WORDS}I", *words)] if self.input else []
        return routes.Job(stage, self.target, buffers, self.spec, self.entry)

    def compile(self):
        return support.compile_file(self.path, *self.compile_flags, target=self.target)


def listing(module):
    """The disassembly without any embedded source, where each check would find itself."""
    return re.sub(r'"(?://|;) (?:[^"\\]|\\.)*"', '""', support.disassemble(module))


def holds(key, value, before, after):
    """Whether a check holds of two disassemblies."""
    if key == "count":
        relation, number, pattern = re.fullmatch(r"(<=|>=|)(\d+) +(.*)", value).groups()
        compare = {"<=": operator.le, ">=": operator.ge, "": operator.eq}[relation]
        return compare(len(re.findall(pattern, after, re.M)), int(number))
    found = bool(re.search(value, after, re.M))
    if key == "removes":
        return not found and bool(re.search(value, before, re.M))
    return found == (key == "has")


def all_paths():
    return sorted((support.ROOT / "tests" / "shaders").iterdir())
