"""libhone's public API through ctypes, so that a test can build shaders as a C program would."""
import ctypes

import support

BOOL, INT, UINT, FLOAT = range(4)
VERTEX, FRAGMENT, COMPUTE = 0, 4, 5
FAST_FLOAT, IN_DOMAIN, PRECISE = 63, 64, 256
WORKGROUP_ID = 26


class Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("size", ctypes.c_size_t), ("allocator", ctypes.c_void_p * 2)]


class Shader:
    """A module and its builder. `shader.fadd(x, y)` calls hone_fadd(b, x, y), and `if_` hone_if."""

    def __init__(self, stage=COMPUTE, spirv=None):
        self.library = ctypes.CDLL(str(support.BUILD / "libhone.so"))
        self.library.hone_builder_create.restype = ctypes.c_void_p
        self.message = ctypes.create_string_buffer(512)
        self.module = ctypes.c_void_p()
        start, source = ("read", [spirv, ctypes.c_size_t(len(spirv))]) if spirv else ("create", [stage])
        self.check(getattr(self.library, "hone_module_" + start)(*source, None, ctypes.byref(self.module),
                                                                 self.message))
        self.builder = ctypes.c_void_p(self.library.hone_builder_create(self.module))

    def __getattr__(self, name):
        return lambda *arguments: getattr(self.library, "hone_" + name.rstrip("_"))(self.builder, *arguments)

    def check(self, status):
        if status:
            raise AssertionError(self.message.value.decode())

    def uint(self, value, bits=32):
        return self.imm_uint(bits, ctypes.c_uint64(value))

    def float(self, value, bits=32):
        return self.imm_float(bits, ctypes.c_double(value))

    @staticmethod
    def array(values):
        """A pointer and a count."""
        return (ctypes.c_uint32 * len(values))(*values), ctypes.c_size_t(len(values))

    def write(self):
        out = Buffer()
        self.check(self.library.hone_module_write(self.module, ctypes.byref(out), self.message))
        spirv = ctypes.string_at(out.data, out.size)
        self.library.hone_buffer_free(ctypes.byref(out))
        return spirv

    def walk(self, name, *arguments):
        return getattr(self.library, "hone_" + name)(self.module, *arguments)

    def finish(self, scalarize=False):
        """The SPIR-V as built, and optimised."""
        try:
            self.check(self.library.hone_builder_finish(self.builder, self.message))
            if scalarize:
                self.check(self.walk("module_scalarize", self.message))
            as_built = self.write()
            self.check(self.library.hone_module_optimize(self.module, None, self.message))
            return as_built, self.write()
        finally:
            self.library.hone_module_free(self.module)
