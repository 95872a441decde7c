"""libhone's public API through ctypes, so that a test can build shaders as a C program would."""
import ctypes

import support

BOOL, INT, UINT, FLOAT = range(4)
VERTEX, FRAGMENT, COMPUTE = 0, 4, 5
FAST_FLOAT, IN_DOMAIN, PRECISE = 63, 64, 256
WORKGROUP_ID = 26
NONE = 2**32 - 1


class Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("size", ctypes.c_size_t), ("allocator", ctypes.c_void_p * 2)]


def info_struct(*fields):
    """A struct that starts with a name. A field is a name and a type, or the names of 32-bit numbers."""
    typed = [("name", ctypes.c_char_p)]
    for field in fields:
        typed += [(name, ctypes.c_uint32) for name in field.split()] if isinstance(field, str) else [field]
    return type("Info", (ctypes.Structure,), {"_fields_": typed})


SIZE = ("size", ctypes.c_uint64)
RESULT_TYPES = {
    "entry_info_of": info_struct("stage function", ("workgroup_size", ctypes.c_uint32 * 3)),
    "variable_info_of": info_struct("storage type set binding descriptor_type location component builtin"),
    "type_info_of": info_struct("kind element length stride", SIZE, "storage dimension format traits"),
    "member_info_of": info_struct("type offset matrix_stride is_row_major", SIZE, "location builtin"),
    "literals": ctypes.POINTER(ctypes.c_uint32),
    "decoration_words": ctypes.POINTER(ctypes.c_uint32),
    "builder_create": ctypes.c_void_p,
}


def load():
    library = ctypes.CDLL(str(support.BUILD / "libhone.so"))
    for name, result in RESULT_TYPES.items():
        getattr(library, "hone_" + name).restype = result
    return library


class Module:
    """A module that was read. `module.operand(inst, 0)` calls hone_operand(module, inst, 0)."""

    def __init__(self, spirv):
        self.library, self.handle, self.message = load(), ctypes.c_void_p(), ctypes.create_string_buffer(512)
        self.check(self.library.hone_module_read(spirv, ctypes.c_size_t(len(spirv)), None,
                                                 ctypes.byref(self.handle), self.message))

    def __getattr__(self, name):
        return lambda *arguments: getattr(self.library, "hone_" + name)(self.handle, *arguments)

    def check(self, status):
        if status:
            raise AssertionError(self.message.value.decode())

    def list(self, listing, entry=0):
        out = Buffer()
        self.check(self.library.hone_list(self.handle, listing, entry, ctypes.byref(out), self.message))
        values = memoryview(ctypes.string_at(out.data, out.size)).cast("I").tolist()
        self.library.hone_buffer_free(ctypes.byref(out))
        return values

    def words_from(self, name, *arguments):
        count = ctypes.c_size_t()
        words = getattr(self, name)(*arguments, ctypes.byref(count))
        return words[:count.value] if words else None

    def literal_words(self, inst):
        return self.words_from("literals", inst)

    def decoration_list(self, value, member, decoration):
        return self.words_from("decoration_words", value, member, decoration)


class Shader:
    """A module and its builder. `shader.fadd(x, y)` calls hone_fadd(b, x, y), and `if_` hone_if."""

    def __init__(self, stage=COMPUTE, spirv=None):
        self.library = load()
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
