"""Runs compute shaders on lavapipe, through one run_compute process that lasts as long as the test does."""
import atexit
import os
import select
import struct
import subprocess
import tempfile
from pathlib import Path

TIME_LIMIT = 60  # seconds for one shader

_process = None
_errors = None


class DriverFailure(AssertionError):
    """The driver refused the module, crashed or hung."""


def run(module, words, **options):
    """Runs `module` on one buffer of 32-bit words, which is at every binding. Returns the words after."""
    layout = f"={len(words)}I"
    before = struct.pack(layout, *(word & 0xFFFFFFFF for word in words))
    return list(struct.unpack(layout, run_buffers(module, [before], **options)[0]))


def run_buffers(module, buffers, spec=None, entry="main", groups=1):
    """Runs `module` (bytes) on up to 8 buffers (bytes), and returns them as they are afterwards.

    Buffer n is at set 0, binding n; the last is also at the bindings after it. The push constants hold the
    device address of buffer 0. `spec` maps specialisation ids to 32-bit words, or to bytes for other sizes.
    """
    entries = data = b""
    for spec_id, value in (spec or {}).items():
        value = value if isinstance(value, bytes) else struct.pack("=I", value & 0xFFFFFFFF)
        entries += struct.pack("IIN", spec_id, len(data), len(value))
        data += value
    name = entry.encode()
    header = struct.pack("=6I", len(module), len(name), len(spec or {}), len(data), len(buffers), groups)
    sized = [struct.pack("=I", len(buffer)) + bytes(buffer) for buffer in buffers]
    _send(b"".join([header, module, name, entries, data, *sized]))
    return [_receive(len(buffer)) for buffer in buffers]


def _send(request):
    global _process, _errors
    if not _process:
        _errors = tempfile.TemporaryFile()
        # With no threads of its own the driver is quicker on small shaders.
        environment = {**os.environ, "MESA_SHADER_CACHE_DISABLE": "true", "LP_NUM_THREADS": "0"}
        _process = subprocess.Popen([Path(os.environ["HONE_BUILD"], "run_compute")], env=environment,
                                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=_errors)
    try:
        _process.stdin.write(request)
        _process.stdin.flush()
    except BrokenPipeError:
        raise DriverFailure("the driver stopped: " + stop()) from None


def _receive(size):
    reply = b""
    while len(reply) < size:
        if not select.select([_process.stdout], [], [], TIME_LIMIT)[0]:
            raise DriverFailure(f"the driver gave no result in {TIME_LIMIT} s " + stop())
        part = os.read(_process.stdout.fileno(), size - len(reply))
        if not part:
            raise DriverFailure("the driver stopped: " + stop())
        reply += part
    return reply


@atexit.register
def stop():
    """Ends the runner and returns the last of what it printed. The next shader starts another."""
    global _process
    if not _process:
        return ""
    _process.kill()
    _process.communicate()
    _process = None
    with _errors:
        _errors.seek(0)
        return _errors.read().decode(errors="replace")[-1000:]
