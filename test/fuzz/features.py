"""Adds to a kernel what real code has beside regular nests: loops and subscripts from data, reductions, swaps, OpenMP.

Unlike the dress these change the dependences, so they come before the schedule.
"""

from __future__ import annotations

from dataclasses import replace

import reductions
from kernels import FLOATING, Array, Axis, Element, Kernel, Loop, Scalar, Stage, Statement, Term, plus
from loops import Builder, is_race_free


class Enricher:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.dice = builder, builder.dice
        self.lists = 0
        self.irregular = self.dice.chance(0.25)
        self.openmp = self.dice.chance(0.25)

    def new_list(self, loop: Loop, limit: str) -> Array:
        """An input with a number below the limit for each iteration of the loop, and one more."""
        self.lists += 1
        kind = self.dice.choice(["int", "int", "short", "unsigned char", "unsigned char", "long long"])
        return Array(f"list{self.lists}", kind, (Axis(loop.size, max(loop.high, 0) + 1),), "input", limit=limit)

    def looked_up(self, element: Element, loops: list[Loop]) -> Element:
        """With its row, its column or both taken from lists. The element exists, so no axis is empty."""
        indices = list(element.indices)
        for position in self.dice.choices(range(len(indices)), k=self.dice.choice([1, 1, 1, 2])):
            loop = self.dice.choice(loops)
            indices[position] = Element(self.new_list(loop, element.array.axes[position].extent()), (loop.name,))
        return replace(element, indices=tuple(indices))

    def sparse(self, name: str, size: str, outer: Loop) -> Loop:
        starts = self.new_list(outer, plus(size, 1))
        return Loop(name, size, bounds=(Element(starts, (outer.name,)), Element(starts, (f"{outer.name} + 1",))))

    def gathering(self, statement: Statement, loops: list[Loop]) -> Statement:
        def read(element: Element) -> Element:
            share = 0.4 if element.array.role == "input" else 0.05
            return self.looked_up(element, loops) if self.dice.chance(share) else element

        terms = tuple(replace(term, reads=tuple(map(read, term.reads))) for term in statement.terms)
        return replace(statement, terms=terms)

    def scatter(self, stage: Stage) -> Statement:
        """A reduction into a table, at places that lists give."""
        dice, loops = self.dice, list(stage.loops)
        inner = [self.sparse("e", "p", loops[0])] * dice.chance(0.4)
        inner += [Loop("d", dice.choice(["3", "m"]))] * dice.chance(0.5)
        kind = dice.choice(reductions.TYPES[:-2] if dice.chance(0.5) else ["int", "unsigned", "float"])
        columns = [(loops + inner)[-1]] * dice.chance(0.7)
        along = [dice.choice(loops), *columns]
        axes = tuple(Axis(loop.size, max(loop.high, 0)) for loop in along)
        limit = "2" if kind == "bool" else "100"
        table = Element(Array(f"table{stage.label}", kind, axes, "output", limit=limit), tuple(x.name for x in along))
        operator = dice.choice(reductions.operators(kind)[: 1 if dice.chance(0.4) else None])
        target = self.looked_up(table, loops + [loop for loop in inner if loop.bounds] * 2)
        return Statement(target, operator, (self.input_term(loops),), self.builder.condition(loops), tuple(inner))

    def input_term(self, loops: list[Loop]) -> Term:
        axes = tuple(Axis(loop.size, max(loop.high, 0)) for loop in loops)
        return Term("{}", (Element(self.builder.new_array("input", axes), tuple(loop.name for loop in loops)),))

    def scalar(self, stage: Stage) -> Statement:
        dice, loops = self.dice, list(stage.loops)
        kind = dice.choice(reductions.TYPES)
        operator = dice.choice(reductions.operators(kind))
        if self.openmp and dice.chance(0.4):
            kind, operator = dice.choice([("int", "saturate"), (FLOATING[0], "=")])
        return Statement(Scalar(f"total{stage.label}", kind), operator, (self.input_term(loops),))

    def stage(self, stage: Stage) -> Stage:
        dice, loops = self.dice, list(stage.loops)
        if self.irregular:
            statements = [self.gathering(statement, loops) for statement in stage.statements]
            statements += [self.scatter(stage)] if dice.chance(0.5) else []
            stage = replace(stage, statements=tuple(statements))
            if stage.reduction and dice.chance(0.7):
                stage = replace(stage, reduction=self.sparse("k", stage.reduction.size, loops[0]))
        if dice.chance(0.25):
            stage = replace(stage, statements=(*stage.statements, self.scalar(stage)))
        return replace(stage, openmp=(stage.openmp or (self.openmp and dice.chance(0.85))) and is_race_free(stage))

    def swapping(self, kernel: Kernel) -> Kernel:
        """The last stage also reads what it wrote in the step before."""
        stage = kernel.stages[-1]
        first = stage.statements[0]
        assert isinstance(first.target, Element)
        twin = replace(first.target.array, name="before")
        first_again = replace(first, terms=(*first.terms, Term("{}", (replace(first.target, array=twin),))))
        stage = replace(stage, statements=(first_again, *stage.statements[1:]))
        return replace(kernel, stages=(*kernel.stages[:-1], stage), swapped=(first.target.array, twin))

    def kernel(self, kernel: Kernel) -> Kernel:
        if kernel.around == "time" and self.dice.chance(0.7):
            kernel = self.swapping(kernel)
        restrict = kernel.restrict or (self.irregular and self.dice.chance(0.9))
        return replace(kernel, stages=tuple(map(self.stage, kernel.stages)), restrict=restrict)
