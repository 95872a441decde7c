"""The ways from a module to a device: straight to the driver, through SPIRV-Cross, and through wgpu."""
import functools
from dataclasses import dataclass, field

import debugger
import lavapipe
import support
from server import Server

GLSLANG = Server("run_glslang")
RUNNING = ("direct", "cross", "wgpu")  # the routes that end on lavapipe

# SPIRV-Cross's flags for the languages that are not run, and how glslang checks each. It cannot read Metal.
DIALECTS = {"webgl": ("--es --version 100", "webgl"),
            "es100": ("--es --version 100", ""),
            "es300": ("--es --version 300", ""),
            "glsl330": ("--no-es --version 330", ""),
            "hlsl": ("--hlsl --shader-model 60 --hlsl-enable-compat", "hlsl vulkan1.0"),
            "msl": ("--msl --msl-version 20300", None)}

# A draw has one point for each pixel. A vertex shader puts it at x = place.x, and gives it a colour.
PARTNERS = {"vert": "gl_Position = vec4(place.x, 0.0, 0.5, 1.0); gl_PointSize = 1.0; colour = place;",
            "frag": "colour = place;"}
INTERFACE = "layout(location = 0) in vec4 place;\nlayout(location = 0) out vec4 colour;\n"


@dataclass
class Job:
    """What a module is, and what to run it with. With no buffers it is only translated."""
    stage: str
    target: str
    buffers: list = field(default_factory=list)
    spec: dict = field(default_factory=dict)
    entry: str = "main"


def is_available(route):
    return route != "wgpu" or lavapipe.WGPU.path.exists()


def compile_glsl(source, stage, *words):
    """The module, in a few milliseconds. runner/run_glslang.c lists the words."""
    return b"".join(GLSLANG.ask(source.encode(), stage.encode(), " ".join(words).encode()))


@functools.cache
def partner(stage):
    return compile_glsl(f"#version 450\n{INTERFACE}void main() {{ {PARTNERS[stage]} }}", stage, "vulkan1.0")


def run(module, job, on, entry):
    first, fragment = module, b""
    if job.buffers and job.stage != "comp":
        first, fragment = (module, partner("frag")) if job.stage == "vert" else (partner("vert"), module)
    return lavapipe.run_buffers(first, job.buffers, job.spec, entry, fragment=fragment, on=on)


def cross(module, job, flags):
    return support.call("spirv-cross", "-", "--entry", job.entry, *flags.split(), stdin=module).decode()


def through_glsl(module, job):
    return compile_glsl(cross(module, job, "-V --no-es --version 450"), job.stage, job.target)


def follow(route, module, job):
    """The buffers afterwards, or [] if nothing is run. Raises ToolFailure if a tool on the way fails."""
    if route == "direct":
        return run(module, job, lavapipe.VULKAN, job.entry)
    if route == "debugger":
        return run(debugger.instrument(module), job, lavapipe.VULKAN, job.entry)
    if route == "wgpu":
        return run(module, job, lavapipe.WGPU, job.entry)
    if route == "cross":
        again = through_glsl(module, job)
        return job.buffers and run(again, job, lavapipe.VULKAN, "main")
    flags, words = DIALECTS[route]
    text = cross(module, job, flags)
    if words is not None:
        compile_glsl(text, job.stage, words)
    return []
