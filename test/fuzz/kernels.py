"""Kernels as data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

FLOATING = ("float", "double", "long double")
WIDTHS = {
    "unsigned": 32, "int": 32, "unsigned char": 8, "short": 16, "unsigned long long": 64,
    "signed char": 8, "unsigned short": 16, "long long": 64, "__int128": 128, "unsigned __int128": 128, "bool": 1,
}  # fmt: skip
INTEGERS = tuple(WIDTHS)

Role = Literal["input", "output", "temporary"]
# Where a temporary lives. "raw" is uninitialized, and is used only if its first stage fills it.
Storage = Literal["zeroed", "filled", "raw", "unique", "stack"]
Form = Literal["less", "at_most", "down", "outside"]


def plus(text: str, offset: int) -> str:
    if text.isdigit():
        return str(int(text) + offset)
    return f"{text} {'+' if offset > 0 else '-'} {abs(offset)}" if offset else text


def grouped(text: str) -> str:
    return f"({text})" if " " in text else text


@dataclass(frozen=True)
class Axis:
    """Has `scale * size + pad` elements, where `size` is a parameter or a number."""

    size: str
    pad: int
    scale: int = 1

    def extent(self) -> str:
        return plus(self.size if self.scale == 1 else f"{self.scale} * {self.size}", self.pad)


@dataclass(frozen=True)
class Array:
    name: str
    type: str
    axes: tuple[Axis, ...]
    role: Role
    storage: Storage = "zeroed"
    pitched: bool = False  # The length of its rows is a parameter, and in some calls too short.
    limit: str = ""  # It holds whole numbers below this, and overlaps no other array.

    def is_constant(self) -> bool:
        return all(axis.size.isdigit() for axis in self.axes)

    def is_nested(self) -> bool:
        return self.role == "temporary" and self.storage == "stack" and self.is_constant()

    def count(self) -> str:
        return " * ".join(f"POSITIVE({axis.extent()})" for axis in self.axes)

    def subscript(self, indices: Sequence[str]) -> str:
        """With fewer indices than axes, the number of a row."""
        flat = indices[0] if indices else "0"
        for axis, index in zip(self.axes[1:], indices[1:], strict=False):
            flat = f"{grouped(flat)} * {self.name + '_pitch' if self.pitched else grouped(axis.extent())} + {index}"
        return flat


@dataclass(frozen=True)
class Element:
    array: Array
    indices: tuple[str | Element, ...]

    def elements(self) -> Iterator[Element]:
        """Itself, and those that its subscripts read."""
        yield self
        yield from (index for index in self.indices if isinstance(index, Element))


@dataclass(frozen=True)
class Scalar:
    name: str
    type: str


@dataclass(frozen=True)
class Loop:
    """Runs over `[low, size + high)`."""

    name: str
    size: str
    low: int = 0
    high: int = 0
    step: int = 1
    form: Form = "less"
    type: str = "int"
    after: str = ""  # An outer counter that is added to `low`.
    bounds: tuple[Element, ...] = ()  # Its first value and its end, if they are data. They lie in the range above.

    def head(self) -> str:
        name, end = self.name, plus(self.size, self.high)
        first = plus(self.after, self.low) if self.after else str(self.low)
        if self.form == "down":
            return f"for ({self.type} {name} = {plus(self.size, self.high - 1)}; {name} >= {first}; {name}--)"
        test = f"{name} <= {plus(self.size, self.high - 1)}" if self.form == "at_most" else f"{name} < {end}"
        if self.type == "size_t":
            test = f"{name} < (size_t)POSITIVE({end})"
        declared = "" if self.form == "outside" else f"{self.type} "
        return (
            f"for ({declared}{name} = {first}; {test}; {name + '++' if self.step == 1 else f'{name} += {self.step}'})"
        )


@dataclass(frozen=True)
class Term:
    """`pattern` has a `{}` for each element that it reads."""

    pattern: str
    reads: tuple[Element, ...] = ()


@dataclass(frozen=True)
class Statement:
    target: Element | Scalar
    operator: str  # "=", "+=", or a reduction that gives the same bits in any order
    terms: tuple[Term, ...]
    condition: Term | None = None
    inner: tuple[Loop, ...] = ()  # Loops around this statement alone, which no directive names.

    def is_reduction(self) -> bool:
        return self.operator not in ("=", "+=")

    def variable(self) -> Array | Scalar:
        return self.target.array if isinstance(self.target, Element) else self.target

    def elements(self) -> Iterator[Element]:
        if isinstance(self.target, Element):
            yield from self.target.elements()
        for loop in self.inner:
            yield from loop.bounds
        for term in (*self.terms, *([self.condition] if self.condition else [])):
            yield from (element for read in term.reads for element in read.elements())


@dataclass(frozen=True)
class Stage:
    loops: tuple[Loop, ...]
    statements: tuple[Statement, ...]
    # A loop around the first statement alone, which then sums: in place, or in a local if `accumulates`.
    reduction: Loop | None = None
    accumulates: bool = False
    directives: tuple[str, ...] = ()
    openmp: bool = False
    guarded: bool = False  # Stands under an invariant `if`.
    named_index: bool = False  # The first subscript goes through a local.
    skips: bool = False  # Conditions are written with `continue`.
    label: int = 0  # Tells it from the kernel's other stages, also after some are removed.

    def all_loops(self) -> tuple[Loop, ...]:
        return (*self.loops, self.reduction) if self.reduction else self.loops

    def elements(self) -> Iterator[Element]:
        for statement in self.statements:
            yield from statement.elements()
        yield from self.reduction.bounds if self.reduction else ()

    def arrays(self) -> list[Array]:
        return sorted({element.array for element in self.elements()}, key=lambda array: array.name)

    def scalars(self) -> dict[Scalar, str]:
        """Each with its operator."""
        return {each.target: each.operator for each in self.statements if isinstance(each.target, Scalar)}

    def outside_counters(self) -> list[str]:
        return [loop.name for loop in self.all_loops() if loop.form == "outside"]

    def fills(self, array: Array) -> bool:
        """Whether it sets every element of the array without reading any."""
        first = self.statements[0]
        whole = [(loop.size, loop.high, 1) for loop in self.loops if (loop.low, loop.step, loop.after) == (0, 1, "")]
        return (
            first.target == Element(array, tuple(loop.name for loop in self.loops))
            and (first.operator, first.condition, self.guarded) == ("=", None, False)
            and whole == [(axis.size, axis.pad, axis.scale) for axis in array.axes]
            and sum(element.array == array for element in self.elements()) == 1
        )


@dataclass(frozen=True)
class Kernel:
    seed: int
    floating: bool
    stages: tuple[Stage, ...]
    around: Literal["nothing", "block", "time"] = "nothing"
    directives: tuple[str, ...] = ()  # On the block or the time loop.
    restrict: bool = False
    late: bool = False  # Each temporary is declared just before its first stage.
    swapped: tuple[Array, ...] = ()  # At the end of each time step.
    cxx: bool = False
    dressed: bool = False
    shed: frozenset[str] = frozenset()  # The pieces of dress, or whole families of them, that are left off.

    def arrays(self) -> list[Array]:
        used = {element.array for stage in self.stages for element in stage.elements()}
        return sorted(used | set(self.swapped), key=lambda array: array.name)

    def parameters(self) -> list[Array]:
        return [array for array in self.arrays() if array.role != "temporary"]

    def has_openmp(self) -> bool:
        return any(stage.openmp for stage in self.stages)

    def all_directives(self) -> list[str]:
        return [*self.directives, *(directive for stage in self.stages for directive in stage.directives)]
