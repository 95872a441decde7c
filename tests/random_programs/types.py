"""GLSL's types. Each knows its `parts`: the types that one step of indexing or selection leads to."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Scalar:
    name: str
    prefix: str  # of its vectors' names
    kind: str
    bits: int
    parts = ()
    count = 1

    @property
    def scalar(self):
        return self


@dataclass(frozen=True)
class Vector:
    scalar: Scalar
    count: int

    @property
    def name(self):
        return f"{self.scalar.prefix}vec{self.count}"

    @property
    def parts(self):
        return (self.scalar,)


@dataclass(frozen=True)
class Matrix:
    count: int  # of columns
    rows: int

    @property
    def name(self):
        return f"mat{self.count}x{self.rows}"

    @property
    def parts(self):
        return (Vector(FLOAT, self.rows),)


@dataclass(frozen=True)
class Array:
    element: object
    count: int

    @property
    def name(self):
        base, bracket, inner = self.element.name.partition("[")
        return f"{base}[{self.count}]{bracket}{inner}"

    @property
    def parts(self):
        return (self.element,)


@dataclass(frozen=True)
class Struct:
    name: str
    parts: tuple

    def declaration(self):
        return f"struct {self.name} {{ {' '.join(f'{p.name} m{i};' for i, p in enumerate(self.parts))} }};\n"


BOOL = Scalar("bool", "b", "bool", 1)
UINT = Scalar("uint", "u", "uint", 32)
INT = Scalar("int", "i", "int", 32)
FLOAT = Scalar("float", "", "float", 32)
OTHER_WIDTHS = [Scalar(f"{kind}{bits}_t", f"{kind[0]}{bits}", kind, bits)
                for kind, widths in (("uint", (8, 16, 64)), ("int", (8, 16, 64)), ("float", (16, 64)))
                for bits in widths]
PAIR = Struct("Pair", (UINT, INT))


def shaped(scalar, count):
    return scalar if count == 1 else Vector(scalar, count)


def members(type_):
    """The types that its constructor takes."""
    return type_.parts if isinstance(type_, Struct) else type_.parts * type_.count


def holds(whole, part):
    return whole == part or any(holds(inner, part) for inner in whole.parts)


def is_large(type_):
    """Whether it is too large to be worth constructing whole."""
    return getattr(type_, "count", 0) > 4 or any(map(is_large, type_.parts))
