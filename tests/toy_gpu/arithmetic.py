"""The GPU's arithmetic. A register holds bits, as an unsigned integer."""
import functools
import math
import operator
import struct

FORMATS = {16: (struct.Struct("e"), struct.Struct("H")), 32: (struct.Struct("f"), struct.Struct("I")),
           64: (struct.Struct("d"), struct.Struct("Q"))}


def to_float(word, bits):
    number, raw = FORMATS[bits]
    return number.unpack(raw.pack(word))[0]


def to_word(value, bits):
    number, raw = FORMATS[bits]
    try:
        return raw.unpack(number.pack(value))[0]
    except OverflowError:
        return to_word(math.copysign(math.inf, value), bits)


def signed(word, bits):
    return word - (word >> bits - 1 << bits)


def divide(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


def root(a):
    return math.sqrt(a) if a >= 0 else math.nan


def rounding(function):
    return lambda a: math.copysign(function(a), a) if math.isfinite(a) else a


def extreme(function):
    """Of two floats: it passes over a NaN, and takes -0 for less than +0."""
    return lambda *both: function((x for x in both if x == x), key=lambda x: (x, math.copysign(1, x)),
                                  default=math.nan)


floor = rounding(math.floor)

ON_FLOATS = {
    "fadd": operator.add, "fmul": operator.mul, "ffma": lambda a, b, c: a * b + c, "fdiv": divide,
    "frcp": lambda a: divide(1, a), "fsqrt": root, "frsq": lambda a: divide(1, root(a)),
    "fmin": extreme(min), "fmax": extreme(max), "ffloor": floor, "ffract": lambda a: a - floor(a),
    "ftrunc": rounding(math.trunc), "fround_even": rounding(round),
    "fexp2": lambda a: math.inf if a >= 1024 else 2.0 ** a,
    "flog2": lambda a: math.log2(a) if a > 0 else math.nan if a else -math.inf,
    "sin_turns": lambda a: math.sin(a * math.tau) if math.isfinite(a) else math.nan}
FLOAT_TESTS = {"feq": operator.eq, "fneu": operator.ne, "flt": operator.lt, "fge": operator.ge}


def on_bits(n):
    """What only moves bits, and so serves numbers of every kind."""
    return {"move": lambda a: a, "bcsel": lambda test, a, b: a if test else b,
            "fneg": lambda a: a ^ 1 << n - 1, "fabs": lambda a: a & ~(1 << n - 1),
            "pack_64_2x32_split": lambda low, high: low | high << 32,
            "unpack_64_2x32_split_x": lambda a: a & 0xFFFFFFFF, "unpack_64_2x32_split_y": lambda a: a >> 32}


def on_integers(n):
    mask, sign = (1 << n) - 1, functools.partial(signed, bits=n)
    return {
        "iadd": lambda a, b: a + b & mask, "isub": lambda a, b: a - b & mask, "ineg": lambda a: -a & mask,
        "iabs": lambda a: abs(sign(a)), "imul": lambda a, b: a * b & mask, "ior": operator.or_,
        "umul_high": lambda a, b: a * b >> n, "imad": lambda a, b, c: a * b + c & mask, "iand": operator.and_,
        "ixor": operator.xor, "inot": lambda a: a ^ mask, "ishl": lambda a, b: a << b % n & mask,
        "ishr": lambda a, b: sign(a) >> b % n & mask, "ushr": lambda a, b: a >> b % n,
        "imin": lambda a, b: min(a, b, key=sign), "imax": lambda a, b: max(a, b, key=sign), "umin": min,
        "umax": max, "bit_count": int.bit_count, "ufind_msb": lambda a: a.bit_length() - 1 & 0xFFFFFFFF,
        "bitfield_reverse": lambda a: int(f"{a:0{n}b}"[::-1], 2), "ieq": operator.eq, "ine": operator.ne,
        "ilt": lambda a, b: sign(a) < sign(b), "ige": lambda a, b: sign(a) >= sign(b), "ult": operator.lt,
        "uge": operator.ge}


def conversion(name, n):
    """Such as i2f32, from `n` bits."""
    source, target, width = name[0], name[2], int(name[3:].removesuffix("_rtne"))
    if 64 in (n * (source != "f"), width * (target != "f")):
        return None
    read = {"f": to_float, "i": signed, "u": lambda word, _: word}[source]
    if target == "f":
        return lambda a: to_word(float(read(a, n)), width)
    return lambda a: int(value) % (1 << width) if math.isfinite(value := read(a, n)) else 0


@functools.cache
def operation(name, n):
    """What an opcode does at a width, or None if the GPU has no such instruction."""
    if name in ON_FLOATS:
        return lambda *words: to_word(ON_FLOATS[name](*[to_float(word, n) for word in words]), n)
    if name in FLOAT_TESTS:
        return lambda a, b: FLOAT_TESTS[name](to_float(a, n), to_float(b, n))
    if name[1] == "2":
        return conversion(name, n)
    return on_bits(n).get(name) or n <= 32 and on_integers(n).get(name) or None
