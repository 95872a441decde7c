"""The interpreter as the tests use it: `hone run` in lavapipe's place, and `hone verify` on two modules."""
import struct
import tempfile
from pathlib import Path

import support

SAME, DIFFERENT, NOT_CHECKED = 0, 1, 2
BINDINGS = 8


def spelt(word):
    """For --spec, whatever the constant's type: a boolean takes 0 or 1, and a number its bits."""
    return word if word in (0, 1) else f"0x{word & 0xFFFFFFFF:08x}"


def run_buffers(module, buffers, spec=None, entry="main"):
    """As lavapipe.run_buffers, for one workgroup of a shader that uses no image."""
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--spec={spec_id}={spelt(word)}" for spec_id, word in (spec or {}).items()]
        for binding, contents in enumerate(buffers):
            Path(folder, str(binding)).write_bytes(contents)
            slots = range(binding, BINDINGS if binding == len(buffers) - 1 else binding + 1)
            flags += [f"--buffer={','.join(map(str, slots))}={binding}", f"--output={binding}={binding}"]
        support.call(support.HONE, "run", "-", "--entry", entry, "--address=0=0", *flags, stdin=module,
                     cwd=folder)
        return [Path(folder, str(binding)).read_bytes() for binding in range(len(buffers))]


def run(module, words, **options):
    """As lavapipe.run."""
    layout = f"={len(words)}I"
    return list(struct.unpack(layout, run_buffers(module, [struct.pack(layout, *words)], **options)[0]))


def verify(before, after, *flags):
    """The exit status and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "before.spv").write_bytes(before)
        Path(folder, "after.spv").write_bytes(after)
        done = support.attempt(support.HONE, "verify", *flags, "before.spv", "after.spv", cwd=folder)
    if done.stderr or done.returncode not in (SAME, DIFFERENT, NOT_CHECKED):
        raise support.ToolFailure(f"hone verify ended with status {done.returncode}:\n{done.stderr.decode()}")
    return done.returncode, done.stdout.decode(errors="replace")
