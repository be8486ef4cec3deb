"""Random loop nests that stay inside their arrays at every size, from below zero upward."""

from __future__ import annotations

from dataclasses import replace
from random import Random
from typing import TypeVar

import reductions
from kernels import (
    FLOATING,
    INTEGERS,
    Array,
    Axis,
    Element,
    Form,
    Kernel,
    Loop,
    Role,
    Scalar,
    Stage,
    Statement,
    Storage,
    Term,
    grouped,
    plus,
)

T = TypeVar("T")


class Dice(Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def weighted(self, weights: dict[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]


class Builder:
    def __init__(self, dice: Dice, dressed: bool) -> None:
        self.dice = dice
        self.floating = dice.chance(0.5)
        usual = FLOATING[:2] if self.floating else INTEGERS[:5]
        self.types = (FLOATING if self.floating else INTEGERS) if dressed and dice.chance(0.5) else usual
        self.type = dice.choice(self.types)
        self.restrict = dice.chance(0.3)
        # An unusual kernel has many odd features at once, a usual one hardly any.
        # Intricate nests take most of the tool's time, and show no more of the dress than simple ones.
        self.oddness = dice.choice([0.2, 0.3, 0.5, 1.0] if dressed else [0.3, 1.0, 1.0, 2.0])
        rank = dice.weighted({1: 5, 2: 6, 3: 0.3} if dressed else {1: 3, 2: 6, 3: 1})
        constant = dice.chance(0.15)
        self.sizes = [str(dice.randint(3, 12)) if constant or self.odd(0.05) else name for name in "nmp"[:rank]]
        self.triangular = dressed and rank == 2 and dice.chance(0.1)
        if self.triangular or (rank == 2 and self.odd(0.12)):
            self.sizes[1] = self.sizes[0]
        self.arrays: list[Array] = []
        self.written: list[Array] = []
        self.outside_counters = self.odd(0.06)

    def odd(self, share: float) -> bool:
        return self.dice.chance(share * self.oddness)

    def new_array(self, role: Role, axes: tuple[Axis, ...]) -> Array:
        dice = self.dice
        kind = dice.choice(self.types) if self.odd(0.15) else self.type
        storages: dict[Storage, float] = {"zeroed": 4, "filled": 1, "raw": 3, "unique": 1, "stack": 3}
        pitched = role != "temporary" and len(axes) == 2 and self.odd(0.08)
        name = {"input": "in", "output": "out", "temporary": "tmp"}[role] + str(len(self.arrays))
        self.arrays.append(Array(name, kind, axes, role, dice.weighted(storages), pitched))
        return self.arrays[-1]

    def index(self, axis: Axis, loop: Loop, taps: Loop | None, exact: bool) -> str | None:
        """A subscript along the axis that follows the loop. If `exact`, no two iterations share one."""
        dice, name = self.dice, loop.name
        signed = name if loop.type != "size_t" else f"(int){name}"
        if axis.scale == 2:
            if loop.high <= min(loop.low, axis.pad) and dice.chance(0.5):
                return dice.choice([name, f"{signed} + {axis.size}"])
            lowest, highest = -2 * loop.low, axis.pad - 2 * loop.high + 1
            return plus(f"2 * {name}", dice.randint(lowest, highest)) if lowest <= highest else None
        lowest, highest = -loop.low, axis.pad - loop.high
        if lowest > highest:
            return None
        if taps and highest - lowest >= int(taps.size) - 1:
            return plus(f"{name} + {taps.name}", dice.randint(lowest, highest - int(taps.size) + 1))
        extent, last = grouped(axis.extent()), plus(axis.size, axis.pad - 1)
        if not exact and self.odd(0.1):
            clamped = f"CLAMP({plus(signed, dice.randint(-2, 2))}, {last})"
            ways = [clamped, clamped, f"({signed} + 1) % {extent}", f"CLAMP({signed} + p, {last})"]
            scaled = [f"{signed} / (p * p + 1)", f"({signed} >> (p & 3))"] * (lowest <= 0 <= highest)
            return dice.choice(ways + scaled)
        offset = 0 if exact and lowest <= 0 <= highest and dice.chance(0.8) else dice.randint(lowest, highest)
        return f"{last} - {grouped(plus(signed, offset))}" if self.odd(0.025) else plus(name, offset)

    def element(self, array: Array, loops: list[Loop], taps: Loop | None = None, exact: bool = False) -> Element | None:
        free = self.dice.sample(loops, len(loops)) if self.odd(0.2) else list(loops)
        indices = []
        for axis in array.axes:
            loop = next((loop for loop in free if loop.size == axis.size), None)
            index = loop and self.index(axis, loop, taps if self.dice.chance(0.6) else None, exact)
            if loop is None or not index:
                return None
            free.remove(loop)
            indices.append(index)
        return Element(array, tuple(indices))

    def read(self, loops: list[Loop], taps: Loop | None, wanted: Array | None = None) -> Element:
        dice = self.dice
        known = (
            [wanted] if wanted else [array for array in self.arrays if array in self.written or array.role == "input"]
        )
        element = self.element(dice.choice(known), loops, taps) if known and (wanted or dice.chance(0.7)) else None
        while element is None:
            along = (
                loops
                if len(loops) < 3 and dice.chance(0.8)
                else dice.sample(loops, dice.randint(1, min(len(loops), 3)))
            )
            if len(loops) == 3 and dice.chance(0.5):
                along = [dice.choice(loops[:2]), loops[2]]
            axes = tuple(Axis(loop.size, max(loop.high, 0) + dice.choice([0, 0, 2]), 1) for loop in along)
            if self.odd(0.05):
                axes = (*axes[:-1], Axis(axes[-1].size, 2 * axes[-1].pad, 2))
            element = self.element(self.new_array("input", axes), loops, taps)
        return element

    def term(self, loops: list[Loop], taps: Loop | None, wanted: Array | None) -> Term:
        dice = self.dice
        first = self.read(loops, taps, wanted)
        counter = f"({'float' if self.floating else 'unsigned'}){dice.choice(loops).name}"
        if self.odd(0.06):
            return Term("({0} > {1} ? {0} : {1})", (first, self.read(loops, taps)))
        if self.odd(0.12):
            return Term(f"{{}} * {'0.25f' if self.floating else '3u'} * {{}}", (first, self.read(loops, taps)))
        scaled = ["0.3f * {}", "{} / 3"] if self.floating else ["{} * 7u", "({} >> 1)", "({} ^ 21u)"]
        return Term(dice.choice(["{}", *scaled, f"({{}} - {counter})"]), (first,))

    def condition(self, loops: list[Loop]) -> Term | None:
        if not self.odd(0.1):
            return None
        one, other = (f"(int){self.dice.choice(loops).name}" for _ in range(2))
        if self.dice.chance(0.4):
            return Term("{} > 0.1f" if self.floating else "{} % 3 != 0", (self.read(loops, None),))
        return Term(
            self.dice.choice([f"({one} + 2 * {other}) % 3 != 1", f"{one} >= 2", f"{one} + {other} < n", "m > 4"])
        )

    def loop(self, name: str, size: str, low: int, high: int) -> Loop:
        loop = Loop(name, size, low, high)
        if self.outside_counters:
            return replace(loop, form="outside")
        if self.odd(0.05):
            return replace(loop, step=self.dice.choice([2, 3]))
        if self.odd(0.03):
            return replace(loop, type="size_t")
        forms: list[Form] = ["at_most", "down"]
        return replace(
            loop, form=self.dice.choice(forms) if self.odd(0.1) else "less", type="long" if self.odd(0.05) else "int"
        )

    def nest(self, pads: list[int]) -> list[Loop]:
        dice = self.dice
        names = dice.choice(["ijl", "yxz"]) if self.odd(0.2) else "ijl"
        inset = [dice.choice([(1, 1), (1, 0), (0, 1), (2, 1)]) if dice.chance(0.25) else (0, 0) for _ in pads]
        loops = [
            self.loop(name, size, low, pad - high)
            for name, size, pad, (low, high) in zip(names, self.sizes, pads, inset, strict=False)
        ]
        is_triangle = self.triangular or self.odd(0.06)
        if len(loops) > 1 and is_triangle and loops[1].type != "size_t" and loops[0].type == "int":
            loops[1] = replace(loops[1], after=loops[0].name)
        return loops

    def target(self, loops: list[Loop], pads: list[int], role: Role, reuse: float) -> Element:
        earlier = [array for array in self.written if array.role == role or role == "temporary"]
        element = (
            self.element(self.dice.choice(earlier), loops, exact=True) if earlier and self.dice.chance(reuse) else None
        )
        while element is None:
            axes = tuple(Axis(size, pad) for size, pad in zip(self.sizes, pads, strict=True))
            if self.odd(0.04):
                axes = (Axis(axes[0].size, 2 * axes[0].pad, 2), *axes[1:])
            element = self.element(self.new_array(role, axes), loops, exact=True)
        return element

    def stage(self, pads: list[int], role: Role, reuse: float) -> Stage:
        dice = self.dice
        loops = self.nest(pads)
        reduction = None
        if len(loops) < 3 and dice.chance(0.2):
            reduction = self.loop("k", dice.choice(["p", "p", "2", "3"]), 0, 0)
        taps = reduction if reduction and reduction.size.isdigit() and reduction.type != "size_t" else None
        producer = self.written[-1] if self.written else None
        statements = []
        for position in range(2 if self.odd(0.15) else 1):
            scope = [*loops, reduction] if reduction and position == 0 and not taps else loops
            sources = [producer] * dice.randint(1, 3) + [None] * dice.randint(0, 1)
            terms = [self.term(scope, taps if position == 0 else None, source) for source in sources[:3]]
            target = self.target(loops, pads, role, reuse)
            if self.odd(0.1):
                terms.append(self.term(loops, None, target.array))
            operator = "+=" if target.array in self.written or dice.chance(0.15) else "="
            if target.array.type in ("int", "short") and operator == "+=" and dice.chance(0.5):
                operator = "="
            if not reduction and self.odd(0.08):  # The data may reset the element first.
                reset = Term("{} > 0.1f" if self.floating else "{} % 3 != 0", (self.read(loops, None),))
                statements.append(Statement(target, "=", (self.term(loops, None, None),), reset))
            statements.append(Statement(target, operator, tuple(terms), self.condition(loops)))
            self.written.append(target.array)
        if self.odd(0.1):
            name, operator = dice.choice([("total", "+="), ("total", "max"), ("last", "=")])
            scalar = Scalar(name, "float" if self.floating else "unsigned")
            term = self.term(loops, None, self.written[-1])
            statements.append(Statement(scalar, operator, (term,), self.condition(loops)))
        if len(loops) > 1 and self.odd(0.04):  # Every row adds into the same totals.
            totals = self.new_array("output", (Axis(loops[-1].size, pads[-1]),))
            statements.append(Statement(Element(totals, (loops[-1].name,)), "+=", (self.term(loops, None, None),)))
        stage = Stage(tuple(loops), tuple(statements), reduction, accumulates=dice.chance(0.5))
        stage = replace(stage, guarded=self.odd(0.03), named_index=self.odd(0.1), skips=self.odd(0.3))
        return replace(stage, openmp=self.restrict and is_race_free(stage) and self.odd(0.2))

    def kernel(self, seed: int, count: int, in_place: bool) -> Kernel:
        """A chain of stages, each reading the one before and at times any other."""
        pads = [[self.dice.choice([0, 0, 1, 2]) for _ in self.sizes]]
        for _ in range(count - 1):
            pads.insert(0, [pad + self.dice.choice([0, 0, 1, 2]) for pad in pads[0]])
        if in_place:
            pads = [pads[0]] * count
        stages = []
        for position, each in enumerate(pads):
            is_last = position == count - 1
            role: Role = "output" if is_last or self.dice.chance(0.7 if in_place else 0.25) else "temporary"
            stages.append(replace(self.stage(each, role, 0.6 if in_place else 0.12), label=position))
        return Kernel(seed, self.floating, tuple(stages), restrict=self.restrict, late=self.odd(0.2))


def is_map(stage: Stage) -> bool:
    """Whether each iteration of the outer loops surely touches what no other writes, reductions apart."""
    targets = [statement.target for statement in stage.statements if not statement.is_reduction()]
    elements = [target for target in targets if isinstance(target, Element) and len(target.indices) == len(stage.loops)]
    written = {element.array for element in elements}
    return len(written) == len(targets) and all(e in elements for e in stage.elements() if e.array in written)


def is_race_free(stage: Stage) -> bool:
    """Whether OpenMP clauses can make its outer loop right on threads, given that no arrays overlap."""
    statements = []
    for statement in stage.statements:
        target = statement.target
        if statement.is_reduction():
            if not (isinstance(target, Scalar) and reductions.identifier(statement.operator, target.type)):
                return False
        elif isinstance(target, Scalar) and statement.operator == "=" and is_sure(stage, statement):
            statement = replace(statement, operator="last")  # With `lastprivate` it is as good as a reduction.
        statements.append(statement)
    pitched = any(array.pitched for array in stage.arrays())
    return is_map(replace(stage, statements=tuple(statements))) and not pitched


def is_sure(stage: Stage, statement: Statement) -> bool:
    """Whether the last iteration of the outer loop runs it, as `lastprivate` needs."""
    return len(stage.loops) == 1 and statement.condition is None
