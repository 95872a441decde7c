"""Runs shaders on lavapipe, directly or under wgpu. runner/job.h says what they find bound."""
import struct

from server import Server

VULKAN, WGPU = Server("run_vulkan"), Server("run_wgpu")


def run(module, words, **options):
    """Runs `module` on one buffer of 32-bit words, which is at every binding. Returns the words after."""
    layout = f"={len(words)}I"
    before = struct.pack(layout, *(word & 0xFFFFFFFF for word in words))
    return list(struct.unpack(layout, run_buffers(module, [before], **options)[0]))


def run_buffers(module, buffers, spec=None, entry="main", groups=1, fragment=b"", on=VULKAN):
    """Runs `module` (bytes) on up to 8 buffers (bytes), and returns them as they are afterwards.

    Buffer n is at set 0, binding n; the last is also at the bindings after it. The push constants hold the
    device address of buffer 0. `spec` maps specialisation ids to 32-bit words, or to bytes for other sizes.
    With a `fragment` shader, `module` is a vertex shader, and the one buffer returned is the picture.
    """
    entries = data = b""
    for spec_id, value in (spec or {}).items():
        value = value if isinstance(value, bytes) else struct.pack("=I", value & 0xFFFFFFFF)
        entries += struct.pack("IIN", spec_id, len(data), len(value))
        data += value
    return on.ask(module, fragment, entry.encode(), struct.pack("=I", groups), entries, data,
                  *map(bytes, buffers))
