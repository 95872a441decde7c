"""Simulates the made-up GPU of examples/back_end.c, whose opening comment describes it. It shares no code
with hone, and binds what runner/job.h does, so its results can be set beside lavapipe's. Like lavapipe, it
ignores the float modes."""
import itertools
import math
import struct

import support

from .bindings import Bindings, Fault
from .wave import LANES, Invocation, Program, Wave

__all__ = ["Fault", "compile_module", "dispatch", "draw", "run"]

BACK_END = support.BUILD / "example_back_end"
POINTS = 4
# SPIR-V's numbers for the built-ins.
GROUP_COUNT, GROUP_SIZE, GROUP_ID, LOCAL_ID, GLOBAL_ID, LOCAL_INDEX = range(24, 30)
WAVE_SIZE, WAVE_COUNT, WAVE_ID, LANE_ID = 36, 38, 40, 41


def compile_module(module, entry="main", spec=None):
    """The assembly. `spec` maps specialisation ids to 32-bit words; hone takes no hex for a boolean."""
    values = " ".join(f"{key}={word if word < 2 else f'{word:#010x}'}" for key, word in (spec or {}).items())
    return support.call(BACK_END, "/dev/stdin", entry, values, stdin=module).decode()


def built_ins(size, groups, group, index):
    local = [index % size[0], index // size[0] % size[1], index // (size[0] * size[1])]
    values = {GROUP_COUNT: [groups, 1, 1], GROUP_SIZE: size, GROUP_ID: [group, 0, 0], LOCAL_ID: local,
              GLOBAL_ID: [group * size[0] + local[0], *local[1:]], LOCAL_INDEX: [index], WAVE_SIZE: [LANES],
              WAVE_COUNT: [-(-math.prod(size) // LANES)], WAVE_ID: [index // LANES], LANE_ID: [index % LANES]}
    return {f"builtin{name}": struct.pack(f"={len(words)}I", *words) for name, words in values.items()}


def run_together(program, bindings, invocations):
    """Each wave runs until it comes to a barrier, and then waits for the others."""
    shared = bytearray(b"\xa5" * program.shared)
    waves = [Wave(program, bindings, shared, invocations[first:first + LANES]).run()
             for first in range(0, len(invocations), LANES)]
    for _ in itertools.zip_longest(*waves):
        pass


def dispatch(assembly, buffers, groups=1):
    """Runs a compute shader, and returns the buffers as they are afterwards."""
    program, bindings = Program(assembly), Bindings(buffers)
    for group in range(groups):
        inputs = [built_ins(program.workgroup, groups, group, i) for i in range(math.prod(program.workgroup))]
        run_together(program, bindings, [Invocation(program, each) for each in inputs])
    return [bytes(buffer) for buffer in bindings.buffers]


def draw(assembly, buffers):
    """Runs a vertex or fragment shader once for each of the vec4s that start the last buffer, which it finds
    at location 0. The picture is what they leave at location 0."""
    program = Program(assembly)
    points = [Invocation(program, {"0": buffers[-1][16 * i:16 * i + 16]}) for i in range(POINTS)]
    run_together(program, Bindings(buffers), points)
    return [b"".join(bytes(16) if point.is_killed else point.outputs["0"][:16] for point in points)]


def run(module, job):
    """As routes.follow does."""
    assembly = compile_module(module, job.entry, job.spec)
    return (dispatch if job.stage == "comp" else draw)(assembly, job.buffers)
