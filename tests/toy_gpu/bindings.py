"""The buffers and images that a shader finds bound, as runner/job.h lays them out."""
import math

from .arithmetic import signed, to_float, to_word

ADDRESS = 0x7_FFFF_FFF0  # of buffer 0, so that an offset carries into the high half
SIDE = 4
FIRST_TEXTURE, SECOND_TEXTURE, REPEATING, CLAMPING, CANVAS, COMBINED = range(6)


class Fault(AssertionError):
    """The program does what the GPU cannot, or the simulator does not model."""


class Bindings:
    """A descriptor is its binding's number, and an image with a sampler a pair of those."""

    def __init__(self, buffers):
        self.buffers = [bytearray(buffer) for buffer in buffers]
        self.canvas = {}

    def buffer(self, binding):
        return self.buffers[min(binding, len(self.buffers) - 1)]

    @staticmethod
    def descriptor(binding):
        return (FIRST_TEXTURE, REPEATING) if binding == COMBINED else binding

    def texel(self, image, x, y):
        if image == CANVAS:
            return self.canvas.get((x, y), 0), 0, 0, 1
        return tuple(to_word(((4 * x + i) * 7 + y * 5 + image * 11) % 19 - 9.0, 32) for i in range(4))

    def wrapped_texel(self, image, sampler, *position):
        return self.texel(image, *[at % SIDE if sampler == REPEATING else min(max(at, 0), SIDE - 1)
                                   for at in position])

    # The image instructions, each under its own name. The images have one level.

    def with_sampler(self, image, sampler):
        return image, sampler

    def without_sampler(self, both):
        return both[0]

    def size(self, image, level=0):
        return SIDE, SIDE

    def load(self, image, position, lod=0):
        return self.texel(image, *position)

    def store(self, image, position, texel):
        self.canvas[position] = texel[0]

    def sample(self, both, position, lod=0):
        return self.wrapped_texel(*both, *[math.floor(to_float(at, 32) * SIDE) for at in position])

    def gather(self, both, position, component, offset=(0, 0)):
        x, y = (math.floor(to_float(at, 32) * SIDE - 0.5) + signed(by, 32)
                for at, by in zip(position, offset))
        return tuple(self.wrapped_texel(*both, x + right, y + down)[component]
                     for right, down in ((0, 1), (1, 1), (1, 0), (0, 0)))
