"""Kernels as data, and their text in C or C++."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

FLOATING = ("float", "double")
INTEGERS = ("unsigned", "int", "unsigned char", "short", "unsigned long")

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

    def is_constant(self) -> bool:
        return all(axis.size.isdigit() for axis in self.axes)

    def is_nested(self) -> bool:
        return self.role == "temporary" and self.storage == "stack" and self.is_constant()

    def count(self) -> str:
        return " * ".join(f"POSITIVE({axis.extent()})" for axis in self.axes)

    def subscript(self, indices: Sequence[str]) -> str:
        flat = indices[0]
        for axis, index in zip(self.axes[1:], indices[1:], strict=True):
            flat = f"{grouped(flat)} * {self.name + '_pitch' if self.pitched else grouped(axis.extent())} + {index}"
        return flat


@dataclass(frozen=True)
class Element:
    array: Array
    indices: tuple[str, ...]

    def text(self) -> str:
        if self.array.is_nested():
            return self.array.name + "".join(f"[{index}]" for index in self.indices)
        return f"{self.array.name}[{self.array.subscript(self.indices)}]"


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
    target: Element | str  # An element, or one of SCALARS.
    operator: str  # "=", "+=" or "max"
    terms: tuple[Term, ...]
    condition: Term | None = None

    def elements(self) -> Iterator[Element]:
        if isinstance(self.target, Element):
            yield self.target
        for term in (*self.terms, *([self.condition] if self.condition else [])):
            yield from term.reads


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

    def all_loops(self) -> tuple[Loop, ...]:
        return (*self.loops, self.reduction) if self.reduction else self.loops

    def elements(self) -> Iterator[Element]:
        for statement in self.statements:
            yield from statement.elements()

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


SCALARS = ("total", "last")


@dataclass(frozen=True)
class Kernel:
    seed: int
    floating: bool
    stages: tuple[Stage, ...]
    around: Literal["nothing", "block", "time"] = "nothing"
    directives: tuple[str, ...] = ()  # On the block or the time loop.
    restrict: bool = False
    late: bool = False  # Each temporary is declared just before its first stage.

    def arrays(self) -> list[Array]:
        used = {element.array for stage in self.stages for element in stage.elements()}
        return sorted(used, key=lambda array: array.name)

    def parameters(self) -> list[Array]:
        return [array for array in self.arrays() if array.role != "temporary"]

    def all_directives(self) -> list[str]:
        return [*self.directives, *(directive for stage in self.stages for directive in stage.directives)]


def indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def braced(head: str, body: Sequence[str]) -> list[str]:
    return [f"{head} {{".lstrip(), *indented(body), "}"]


def pragma(directives: Sequence[str]) -> list[str]:
    return [f"#pragma weave {' '.join(directives)}"] if directives else []


class Printer:
    def __init__(self, kernel: Kernel, cxx: bool) -> None:
        self.kernel, self.cxx = kernel, cxx
        self.scalar = "float" if kernel.floating else "unsigned"

    def term(self, term: Term) -> str:
        # Integers are computed without a sign, so that nothing overflows.
        cast = "" if self.kernel.floating else "(unsigned)"
        return term.pattern.format(*(("" if e.array.type == "unsigned" else cast) + e.text() for e in term.reads))

    def assignment(self, target: str, operator: str, value: str) -> str:
        if operator == "max":
            return f"{{ const {self.scalar} value = {value}; if (value > {target}) {target} = value; }}"
        return f"{target} {operator} {value};"

    def statement(self, stage: Stage, statement: Statement) -> list[str]:
        value = " + ".join(self.term(term) for term in statement.terms)
        lines: list[str] = []
        target = statement.target
        is_first = statement is stage.statements[0]
        if isinstance(target, Element) and is_first and stage.named_index and not target.array.is_nested():
            lines.append(
                f"const {'long' if len(target.indices) > 2 else 'int'} at = {target.array.subscript(target.indices)};"
            )
            target = f"{target.array.name}[at]"
        elif isinstance(target, Element):
            target = target.text()
        if not (stage.reduction and is_first):
            lines.append(self.assignment(target, statement.operator, value))
        elif stage.accumulates:
            lines += [f"{self.scalar} sum = 1;", stage.reduction.head(), f"  sum += {value};"]
            lines.append(self.assignment(target, statement.operator, "sum"))
        else:
            lines += [f"{target} = 1;"] if statement.operator == "=" else []
            lines += [stage.reduction.head(), f"  {target} += {value};"]
        if statement.condition is None:
            return lines
        if stage.skips and statement is stage.statements[-1]:
            return [f"if (!({self.term(statement.condition)})) continue;", *lines]
        return braced(f"if ({self.term(statement.condition)})", lines)

    def stage(self, stage: Stage) -> list[str]:
        lines = braced(stage.loops[-1].head(), [line for s in stage.statements for line in self.statement(stage, s)])
        for loop in reversed(stage.loops[:-1]):
            lines = [loop.head(), *indented(lines)]
        lines = [*pragma(stage.directives), *(["#pragma omp parallel for"] if stage.openmp else []), *lines]
        return braced("if (p != 3)", lines) if stage.guarded else lines

    def temporary(self, array: Array) -> tuple[str, str]:
        """Its declaration and its release."""
        first = next(stage for stage in self.kernel.stages if any(e.array == array for e in stage.elements()))
        raw = array.storage in ("raw", "stack") and first.fills(array)
        name, kind, count = array.name, array.type, array.count()
        if array.is_nested():
            shape = "".join(f"[{axis.extent()}]" for axis in array.axes)
            zeros = "{" * len(array.axes) + "0" + "}" * len(array.axes)
            return f"{kind} {name}{shape}{'' if raw else ' = ' + zeros};", ""
        if not self.cxx:
            made = f"malloc(sizeof *{name} * {count})" if raw else f"calloc({count}, sizeof *{name})"
            return f"{kind} *{name} = {made};", f"free({name});"
        if array.storage == "raw":
            return f"{kind} *{name} = new {kind}[{count}]{'' if raw else '()'};", f"delete[] {name};"
        if array.storage == "unique":
            return f"auto {name} = std::make_unique<{kind}[]>({count});", ""
        return f"std::vector<{kind}> {name}({count}{', 3' if array.storage == 'filled' else ''});", ""

    def body(self) -> list[str]:
        kernel = self.kernel
        temporaries = [array for array in kernel.arrays() if array.role == "temporary"]
        scalars = [name for name in SCALARS if any(name in line for s in kernel.stages for line in self.stage(s))]
        counters = sorted(
            {loop.name for stage in kernel.stages for loop in stage.all_loops() if loop.form == "outside"}
        )
        lines = [f"{self.scalar} {name} = 2;" for name in scalars] + [f"int {name} = -7;" for name in counters]
        undeclared = list(temporaries)
        stages: list[str] = []
        for stage in kernel.stages:
            for array in [a for a in undeclared if any(element.array == a for element in stage.elements())]:
                (stages if kernel.late and kernel.around == "nothing" else lines).append(self.temporary(array)[0])
                undeclared.remove(array)
            stages += self.stage(stage)
        if kernel.around != "nothing":
            head = "for (int t = 0; t < p % 5; t++)" if kernel.around == "time" else ""
            stages = [*pragma(kernel.directives), *braced(head, stages)]
        releases = [release for array in temporaries if (release := self.temporary(array)[1])]
        return [*lines, *stages, *releases, *(f"results[{i}] = {name};" for i, name in enumerate(scalars + counters))]

    def function(self, name: str) -> list[str]:
        """The kernel, and the two functions through which the driver knows it."""
        qualifier = "__restrict " if self.kernel.restrict else ""
        parameters, arguments, shapes = ["int n", "int m", "int p", "double *results"], ["n", "m", "p", "results"], []
        for index, array in enumerate(self.kernel.parameters()):
            parameters.append(f"{'const ' if array.role == 'input' else ''}{array.type} *{qualifier}{array.name}")
            arguments.append(f"({array.type} *)arrays[{index}]")
            if array.pitched:
                parameters.append(f"int {array.name}_pitch")
                arguments.append(f"{array.axes[1].extent()} - (p == 5)")
            kept = int(f"scratch({array.name})" not in self.kernel.all_directives())
            kind = (*FLOATING, *INTEGERS).index(array.type)
            shapes.append(f"describe(&arrays[{index}], {array.count()}, sizeof({array.type}), {kind}, {kept});")
        return [
            *braced(f"static void {name}({', '.join(parameters)})", self.body()),
            *braced(
                f"static void run_{name}(int n, int m, int p, double *results, void **arrays)",
                [f"{name}({', '.join(arguments)});"],
            ),
            *braced(
                f"static int arrays_{name}(int n, int m, int p, struct Array *arrays)",
                [*shapes, f"return {len(shapes)};"],
            ),
        ]


LINES_PER_KERNEL = 2000


def source(kernel: Kernel, index: int, cxx: bool) -> str:
    """A file with one kernel, at lines that tell its index once several such files are joined."""
    lines = ['#include "kernels.h"', f"#line {(index + 1) * LINES_PER_KERNEL}"]
    return "\n".join([*lines, *Printer(kernel, cxx).function(f"kernel{index}"), ""])


def table(kernels: dict[int, Kernel]) -> str:
    entries = [f"{{run_kernel{i}, arrays_kernel{i}, {int(not k.restrict)}}}," for i, k in kernels.items()]
    return "\n".join(["const struct Kernel KERNELS[] = {", *indented(entries), "};", ""])


def kernel_at(line: int) -> int:
    return line // LINES_PER_KERNEL - 1
