"""What a seed's program may use.

A program that used everything could not go through wgpu or become GLSL ES, so each seed picks a kind first.
"""
import random
from dataclasses import dataclass

INEXACT_MODES = ("round to zero", "flush to zero")


@dataclass(frozen=True)
class Features:
    kind: str  # "program", "skeleton" or "legacy", which is GLSL ES 1.00's share of the language
    stage: str = "comp"
    portable: bool = True  # only what wgpu can translate
    modern: bool = True  # also what GLSL ES 3.00 lacks
    images: bool = False
    mediump: bool = False
    float_mode: str = ""  # "invariant", or one of INEXACT_MODES
    debug: str = ""  # a word for glslang
    target: str = "vulkan1.1"

    @classmethod
    def of(cls, seed):
        choices = random.Random(f"features {seed}")
        pick, turn = choices.choice, seed % 8
        portable = turn != 2 and seed % 32 != 3
        kind = {3: "skeleton", 7: "legacy"}.get(turn, "program")
        stages = ["vert", "frag", "frag"] + ["comp"] * 6 * (not portable)
        stage = "comp" if turn in (0, 1, 3, 6) else pick(stages)
        modes = [""] + ["invariant"] * (stage == "vert") + [*INEXACT_MODES] * (not portable)
        return cls(kind, stage, portable, modern=stage == "comp" or not portable or choices.random() < 0.3,
                   images=choices.random() < (0.2 if stage == "comp" and portable else 0.5),
                   mediump=stage != "comp" and choices.random() < 0.5,
                   float_mode=pick(modes + [""]),
                   debug=pick(["", "", "", "", "lines"] + ["debugger"] * (1 if portable else 3)),
                   target=pick(("vulkan1.0", "vulkan1.1") if portable else ("vulkan1.1", "vulkan1.2")))

    @property
    def is_watched(self):
        """Whether the program has the marks that debugger.py looks for."""
        return (self.kind, self.stage, self.debug) == ("program", "comp", "debugger")

    @property
    def routes(self):
        dialects = ["es100"] if self.kind == "legacy" else [] if self.modern else ["es300"]
        return ["direct", "cross"] + ["wgpu"] * self.portable + ["debugger"] * self.is_watched + dialects
