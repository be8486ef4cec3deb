"""Makes a failing kernel smaller. Every step keeps it a valid program."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from kernels import Kernel, Loop, Stage, Statement, Term
from program import Program

T = TypeVar("T")
AT_ONCE = 12


def without_one(items: tuple[T, ...], least: int = 0) -> Iterator[tuple[T, ...]]:
    if len(items) > least:
        yield from (items[:index] + items[index + 1 :] for index in range(len(items)))


def with_one_smaller(items: tuple[T, ...], smaller: Callable[[T], Iterator[T]]) -> Iterator[tuple[T, ...]]:
    for index, item in enumerate(items):
        yield from ((*items[:index], each, *items[index + 1 :]) for each in smaller(item))


def smaller_terms(term: Term) -> Iterator[Term]:
    yield from (Term("{}", (read,)) for read in term.reads)


def smaller_loops(loop: Loop) -> Iterator[Loop]:
    yield replace(loop, step=1, form="less", type="int", after="")


def smaller_statements(statement: Statement) -> Iterator[Statement]:
    yield replace(statement, condition=None)
    yield from (replace(statement, terms=terms) for terms in without_one(statement.terms, 1))
    yield from (replace(statement, terms=terms) for terms in with_one_smaller(statement.terms, smaller_terms))


def smaller_stages(stage: Stage) -> Iterator[Stage]:
    yield from (replace(stage, directives=directives) for directives in without_one(stage.directives))
    for statements in without_one(stage.statements, 1):
        keeps_first = statements[0] is stage.statements[0]
        yield replace(stage, statements=statements, reduction=stage.reduction if keeps_first else None)
    yield replace(stage, openmp=False, guarded=False, named_index=False, skips=False, accumulates=False)
    yield from (replace(stage, statements=each) for each in with_one_smaller(stage.statements, smaller_statements))
    yield from (replace(stage, loops=loops) for loops in with_one_smaller(stage.loops, smaller_loops))


def smaller_kernels(kernel: Kernel) -> Iterator[Kernel]:
    worn = Program(kernel, 0).wardrobe.worn
    yield replace(kernel, dressed=False)
    for family in dict.fromkeys(piece.partition(" ")[0] for piece in worn):
        yield replace(kernel, shed=kernel.shed | {family})
    yield from (replace(kernel, stages=stages) for stages in without_one(kernel.stages, 1))
    yield from (replace(kernel, directives=directives) for directives in without_one(kernel.directives))
    yield from (replace(kernel, stages=stages) for stages in with_one_smaller(kernel.stages, smaller_stages))
    yield replace(kernel, late=False)
    yield replace(kernel, swapped=())
    yield from (replace(kernel, shed=kernel.shed | {piece}) for piece in worn)


def shrink(kernel: Kernel, first_failing: Callable[[Sequence[Kernel]], Kernel | None], rounds: int) -> Kernel:
    """`first_failing` tries several kernels at once."""
    skipped = 0  # Steps that failed to fail are not tried again.
    for _ in range(rounds):
        steps = (each for each in smaller_kernels(kernel) if each != kernel and each.all_directives())
        candidates = list(islice(steps, skipped, skipped + AT_ONCE))
        if not candidates:
            break
        found = first_failing(candidates)
        skipped += candidates.index(found) if found else len(candidates)
        kernel = found or kernel
    return kernel
