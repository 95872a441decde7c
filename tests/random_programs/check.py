"""Checks hone on one random program: the output must be valid, and do by every route what the input does.

The driver's compiler is most of the cost, so a seed gets one set of flags, and the input goes by a route
other than the direct one only when the output has failed by it. If the input fails too, the fault is the
translator's.
"""
import itertools
import os
import random
import re
import subprocess
from dataclasses import dataclass

import lavapipe
import routes
import spirv_rules
import support

from .features import Features
from .legacy import Legacy
from .programs import Program
from .skeletons import Skeleton
from .tree import indented, shrink

# Each program runs once, so LLVM's passes and wide vectors would cost lavapipe time and win none.
os.environ.setdefault("GALLIVM_PERF", "nopt")
os.environ.setdefault("LP_NATIVE_VECTOR_WIDTH", "128")

GENERATORS = {"program": Program, "skeleton": Skeleton, "legacy": Legacy}
LEVELS = ["-O"] * 6 + ["-Os"] * 2 + ["-O0", "--strict-float"]
REQUESTS = ["--legalize-hlsl", "--inline-entry-points-exhaustive", "--trim-capabilities",
            "--canonicalize-ids", "--eliminate-dead-input-components"]  # those that keep the meaning

# glslang keeps every variable in memory. These give some inputs the phis and merged returns that other
# compilers emit.
RESHAPINGS = (["--ssa-rewrite"],
              ["--eliminate-dead-branches", "--merge-return", "--inline-entry-points-exhaustive",
               "--scalar-replacement", "--ssa-rewrite", "--merge-blocks"])
FAILURES = (support.ToolFailure, subprocess.TimeoutExpired)


def with_rounding_modes(module, target):
    """Every conversion to a half rounds toward zero, which GLSL cannot say. Their values are all exact."""
    text = support.disassemble(module)
    names = re.findall(r"(%\w+) = OpFConvert %\w*half", text)
    modes = "".join(f"OpDecorate {name} FPRoundingMode RTZ\n" for name in names)
    return support.compile_text(text.replace("OpDecorate", modes + "OpDecorate", 1), "spvasm", target=target)


def falls_from_a_default(module):
    """Whether the default of some switch branches to the case after it."""
    instructions = spirv_rules.read(module).instructions
    for switch in (i for i in instructions if i.op == "OpSwitch"):
        _, default, *pairs = switch.operands
        cases = set(pairs[1::2]) - {default}
        rest = itertools.dropwhile(lambda i: i.id != default, instructions)
        for instruction in itertools.takewhile(lambda i: i.id not in cases, rest):
            if instruction.op.startswith("OpBranch") and cases & set(instruction.operands):
                return True
    return False


class Unusable(Exception):
    """glslang, spirv-opt or the driver fails on the program before hone has touched it."""


@dataclass
class Fault:
    kind: str
    detail: str
    route: str = ""  # the one that shows it, if any is needed


class Trial:
    def __init__(self, seed):
        self.seed, self.features = seed, Features.of(seed)
        self.program = GENERATORS[self.features.kind](seed, self.features)
        self.job = routes.Job(self.features.stage, self.features.target, self.program.buffers,
                              self.program.spec)
        choices = random.Random(-seed - 1)
        # spirv-opt's own debug information is not always true.
        self.reshaping = None if self.features.is_watched else choices.choice([None] * 6 + list(RESHAPINGS))
        self.flags = [choices.choice(LEVELS), *self.further_flags(choices)]
        self.routes = [*filter(routes.is_available, self.features.routes), choices.choice(("hlsl", "msl"))]
        self.passed = []  # the routes by which the output was right
        self.excused = {}  # those that go wrong through no fault of hone's, with how
        self.sizes = 0, 0  # of the output of -O, and of -O applied to that

    def further_flags(self, choices):
        spec = self.program.spec
        if spec and choices.random() < 0.5:
            frozen = choices.sample(sorted(spec), choices.randint(1, len(spec)))
            return [f"--spec={spec_id}={spec[spec_id]}" for spec_id in frozen]
        if choices.random() < 0.1:
            return [f"--disable={name}" for name in choices.sample(support.PASSES, 2)]
        if self.features.is_watched:  # it has a buffer that must stay, though nothing uses it
            return []
        if choices.random() < 0.15:
            return choices.sample(REQUESTS, 2)
        return ["--trim-interface"] * (choices.random() < 0.1)

    def source(self):
        return indented(str(self.program.tree))

    def compile(self):
        """The module that hone is given."""
        try:
            module = routes.compile_glsl(self.source(), self.job.stage, self.job.target, self.features.debug)
            if self.program.stored and self.features.debug != "debugger":
                module = with_rounding_modes(module, self.job.target)
            return support.call("spirv-opt", *self.reshaping, "-", "-o", "-", stdin=module) \
                if self.reshaping else module
        except FAILURES as failure:
            raise Unusable(str(failure)) from None

    def run(self, route, module):
        """The first buffer as floats, since the sign of zero is not promised, and then the others' words."""
        if route == "wgpu" and self.features.debug:  # which it refuses
            module = support.call("spirv-opt", "--strip-debug", "--strip-nonsemantic", "--skip-validation",
                                  "-", "-o", "-", stdin=module)
        buffers = routes.follow(route, module, self.job)
        return [n for i, buffer in enumerate(buffers) for n in memoryview(buffer).cast("I" if i else "f")]

    def go_by(self, route, module, expected):
        """What is wrong with a module by one route, or None."""
        try:
            got = self.run(route, module)
        except FAILURES as failure:
            return Fault(f"it fails by {route}", str(failure), route)
        wrong = [f"word {i} is {b}, not {a}" for i, (a, b) in enumerate(zip(expected, got)) if a != b]
        return Fault(f"the results differ by {route}", "; ".join(wrong[:4]), route) if wrong else None

    def inspect(self, module, output):
        """What is wrong with the output that can be seen without running it, or None."""
        for rule, instruction in spirv_rules.broken(module, output):
            return Fault(rule, instruction)
        keeps_steps = "es100" in self.routes and "--disable=promote" not in self.flags
        if keeps_steps and not any(spirv_rules.loops_without_a_step(spirv_rules.read(module))):
            for loop in spirv_rules.loops_without_a_step(spirv_rules.read(output)):
                return Fault(spirv_rules.loops_without_a_step.__doc__, loop.text)
        for number in self.program.forbidden & spirv_rules.read(output).floats():
            return Fault("a fold ignores the float mode or the precision", f"the constant {number!r}")
        return None

    def excuse(self, fault, module, output, expected):
        """Why a fault by some route is the translator's own, or None."""
        if self.program.spec and self.mishandles_constants(fault, output):
            return Fault(f"{fault.route} mishandles an expression of specialisation constants", fault.detail)
        if fault.kind == "the results differ by wgpu" and falls_from_a_default(output):
            return Fault("wgpu does not fall through from a default", fault.detail)
        return self.go_by(fault.route, module, expected)

    def mishandles_constants(self, fault, output):
        """Once a specialisation constant is no longer in a variable, a translator tries to evaluate its uses.

        wgpu then refuses integers that wrap, or aborts on a Boolean vector. glslang makes an invalid module
        of valid GLSL, or operations on constant vectors, which lavapipe gets wrong.
        """
        if fault.route == "cross":
            try:
                again = routes.through_glsl(output, self.job)
            except FAILURES:
                return False
            return re.search(r"OpSpecConstantOp %v\d", support.disassemble(again)) or \
                support.attempt("spirv-val", "--target-env", self.job.target, "-", stdin=again).returncode
        return re.search("Pipeline constant error|back::pipeline_constants", fault.detail)

    def optimize(self, module):
        level, *others = self.flags
        if level == "-O" and others and others[0].startswith("--spec") and self.seed % 3:
            return support.specialize(module, " ".join(flag.removeprefix("--spec=") for flag in others))[0]
        return support.optimize(module, "--strict", *self.flags, timeout=60)

    def find_fault(self, module, by):
        kind = "hone fails"
        try:
            output = self.optimize(module)
            kind = "the output is invalid"
            support.validate(output, self.job.target)
            if self.flags == ["-O"]:
                kind = "hone fails on its own output"
                self.sizes = len(output), len(support.optimize(output, "--strict", timeout=60))
        except FAILURES as failure:
            return Fault(kind, str(failure))
        fault = self.inspect(module, output)
        if fault:
            return fault
        expected = self.run("direct", module) if set(by) & {*routes.RUNNING, "debugger"} else []
        for route in by:
            fault = self.go_by(route, output, expected)
            if fault and route == "wgpu":  # once it has lost its device it refuses everything
                lavapipe.WGPU.stop()
                fault = self.go_by(route, output, expected)
            if not fault:
                self.passed.append(route)
            elif route != "direct" and (excuse := self.excuse(fault, module, output, expected)):
                self.excused[route] = excuse
            else:
                return fault
        return None

    def check(self, by=None):
        """The first fault by the routes `by`, or by all of its own, or None. Raises Unusable."""
        module = self.compile()
        try:
            fault = self.find_fault(module, self.routes if by is None else by)
            if fault:
                support.validate(module, self.job.target)
            return fault
        except FAILURES as failure:
            raise Unusable(str(failure)) from None

    def recheck(self, fault):
        """The fault as it is now that the program has changed, or None if it has gone."""
        try:
            found = self.check([fault.route] if fault.route else [])
        except Unusable:
            return None
        return found if found and found.kind == fault.kind else None

    def shrink(self, fault):
        shrink(self.program.tree, lambda: self.recheck(fault))


def trials(seeds):
    """Yields each seed's trial with its outcome: None, a Fault or an Unusable."""
    for trial in map(Trial, seeds):
        try:
            yield trial, trial.check()
        except Unusable as unusable:
            yield trial, unusable
