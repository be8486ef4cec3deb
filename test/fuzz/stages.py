"""The text of a kernel's stages."""

from __future__ import annotations

import re
from collections.abc import Sequence

import obstacles
import openmp
import reductions
from helpers import Helpers, Parameter, Scope
from holders import Holder
from kernels import Array, Element, Loop, Scalar, Stage, Statement, Term, plus
from text import braced, indented, renamed, words
from wardrobe import Wardrobe


def pragma(directives: Sequence[str]) -> list[str]:
    return [f"#pragma weave {' '.join(directives)}"] if directives else []


class StagePrinter:
    def __init__(self, wardrobe: Wardrobe, holders: dict[Array, Holder], stage: Stage, in_team: bool) -> None:
        self.wardrobe, self.holders, self.stage, self.in_team = wardrobe, holders, stage, in_team
        self.helpers = Helpers(wardrobe)
        self.scalar, self.site = self.helpers.scalar, str(stage.label)
        self.flushes = False  # Whether its results depend on the floating-point mode.
        self.before_region: list[str] = []
        wanted = not in_team and wardrobe.wears("spare", self.site, 0.4 if stage.openmp else 0.05)
        self.spare = f"spare{stage.label}" if wanted else ""  # A variable of the kernel that holds each value.
        self.form = self.outlining()
        self.has_static = self.form == "call" and wardrobe.wears("static", self.site, 0.1)

    def outlining(self) -> str:
        stage = self.stage
        needs_locals = self.spare or stage.outside_counters() or (stage.scalars() and stage.openmp)
        # Its pragma would stand on a block of its own, which has no earlier stage.
        pulls = any(re.fullmatch(r"compute_at(\((?!root)\w+\))?", each) for each in stage.directives)
        if needs_locals or pulls or (stage.scalars() and not self.wardrobe.cxx):
            return ""
        can_pass = all(self.holders[array].parameter for array in stage.arrays())
        return self.wardrobe.pick("stage", self.site, 0.55, "call " * 5 * can_pass, "capture")

    def indices(self, element: Element) -> list[str]:
        return [each if isinstance(each, str) else self.entry(each) for each in element.indices]

    def entry(self, element: Element) -> str:
        """A subscript from a list. It may go through a floating-point number, which a clamp keeps in range."""
        text, last = self.element(element), f"({element.array.limit} - 1)"
        form = self.wardrobe.pick("bin", element.array.name, 0.3, "macro fmin magnitude", "clamp")
        if form:
            self.wardrobe.include("algorithm" if form == "clamp" else "math.h")
        value = f"({text} * 0.3f - 0.5f)"
        fractions = {
            "macro": f"({value} < 0 ? 0 : {value} > 1 ? 1 : {value})",
            "fmin": f"fminf(fmaxf({value}, 0), 1)",
            "magnitude": f"sqrtf(fminf(fabsf({value}), 1))",
            "clamp": f"std::clamp({value}, 0.f, 1.f)",
        }
        return f"(int)({fractions[form]} * {last})" if form else text

    def element(self, element: Element) -> str:
        return self.holders[element.array].at(self.indices(element))

    def read(self, element: Element, scope: Scope) -> str:
        wardrobe, holder, array = self.wardrobe, self.holders[element.array], element.array
        text = self.element(element)
        site = f"{self.site} {array.name} {' '.join(each for each in element.indices if isinstance(each, str))}"
        pattern = "{}"
        if holder.layout == "pair":
            pattern = wardrobe.vary(f"member {site}", ["{}.first", "{}.first", "{}.second"])
        elif holder.layout:
            pattern = reductions.complex_part(wardrobe, "{}", wardrobe.vary(f"part {site}", ["real", "imag"]))
        # Integers are computed without a sign, so that nothing overflows.
        cast = "" if wardrobe.kernel.floating or array.type == "unsigned" else "(unsigned)"
        accessors = "accessor " * 2 * bool(holder.is_flat() and holder.parameter)
        references = "constness" * (holder.layout != "complex" and holder.form != "packed")
        form = wardrobe.pick("read", site, 0.3 if array.role == "temporary" else 0.15, accessors, references)
        if form == "accessor":
            index = array.subscript(self.indices(element))
            return self.helpers.accessor(f"read {site}", holder, index, cast + pattern, scope)
        text = pattern.format(text)
        text = cast + (self.helpers.by_constness(array.type, text) if form else text)
        if (array.type, array.role) == ("float", "input") and self.may_flush() and wardrobe.wears("flush", site, 0.3):
            self.flushes = True
            text = f"({text} * 1e-20f * 1e-20f * 1e20f * 1e20f)"
        return self.helpers.value(site, text, scope)

    def may_flush(self) -> bool:
        """New threads must have the caller's mode. The original's own, and a device, need not."""
        kernel = self.wardrobe.kernel
        directives = " ".join(kernel.all_directives())
        return bool(re.search("parallel|wavefront", directives)) and "gpu" not in directives and not kernel.has_openmp()

    def term(self, term: Term, scope: Scope) -> str:
        return term.pattern.format(*(self.read(element, scope) for element in term.reads))

    def head(self, loop: Loop) -> str:
        if not loop.bounds:
            return loop.head()
        first, end = map(self.element, loop.bounds)
        return f"for (int {loop.name} = {first}; {loop.name} < {end}; {loop.name}++)"

    def store(self, statement: Statement, target: str, operator: str, value: str) -> str:
        variable = statement.variable()
        layout = self.holders[variable].layout if isinstance(variable, Array) else ""
        if statement.is_reduction():
            target += ".first" * (layout == "pair")
            return reductions.update(self.wardrobe, variable.name, target, variable.type, operator, value)
        if layout == "complex":
            value = reductions.complex_number(self.wardrobe, variable.type, value, "1")
        return f"{target}{'.first' * (layout == 'pair')} {operator} {value};"

    def target(self, statement: Statement, lines: list[str]) -> str:
        target = statement.target
        if isinstance(target, Scalar):
            return target.name
        holder = self.holders[target.array]
        if (
            statement is self.stage.statements[0]
            and self.stage.named_index
            and holder.is_flat()
            and not statement.inner
        ):
            kind = "long" if len(target.indices) > 2 else "int"
            lines.append(f"const {kind} at = {target.array.subscript(self.indices(target))};")
            return holder.flat("at")
        return self.element(target)

    def under_namesakes(self, statement: Statement, target: str, value: str) -> list[str]:
        """Stores through a named index, in a block whose locals hide the counters and the sizes."""
        names = [*(loop.name for loop in self.stage.loops), "n", "m"]
        inside = [f"__attribute__((unused)) int {name} = 3;" for name in names]
        inside.append(self.store(statement, target, statement.operator, "kept"))
        head = self.wardrobe.vary(f"hiding {self.stage.label}", ["", "if (kept != 77)"])
        return [f"const {'auto' if self.wardrobe.cxx else '__auto_type'} kept = {value};", *braced(head, inside)]

    def statement(self, statement: Statement) -> list[str]:
        stage, scope, operator = self.stage, Scope(in_callee=self.form == "call"), statement.operator
        is_first = statement is stage.statements[0]
        lines: list[str] = []
        target = self.target(statement, lines)
        value = " + ".join(self.term(term, scope) for term in statement.terms)
        if is_first and self.has_static:
            value += " * first"
        if is_first and self.spare:
            scope.before.append(f"{self.spare} = {value};")
            value = self.spare
        if lines and not stage.reduction and self.wardrobe.wears("hiding", str(stage.label), 0.5):
            lines += [*scope.before, *self.under_namesakes(statement, target, value)]
        elif not (stage.reduction and is_first):
            lines += [*scope.before, self.store(statement, target, operator, value)]
        elif stage.accumulates or statement.is_reduction():
            lines += [
                f"{self.scalar} sum = 1;",
                *braced(self.head(stage.reduction), [*scope.before, f"sum += {value};"]),
            ]
            lines.append(self.store(statement, target, operator, "sum"))
        else:
            lines += [self.store(statement, target, "=", "1")] * (operator == "=")
            lines += braced(self.head(stage.reduction), [*scope.before, self.store(statement, target, "+=", value)])
        for loop in reversed(statement.inner):
            lines = braced(self.head(loop), lines)
        if statement.condition is None:
            return lines
        scope = Scope(in_callee=self.form == "call")
        condition = self.term(statement.condition, scope)
        if stage.skips and statement is stage.statements[-1]:
            return [*scope.before, f"if (!({condition})) continue;", *lines]
        return [*scope.before, *braced(f"if ({condition})", lines)]

    def is_flattened(self) -> bool:
        """One counter runs over both loops, which no directive may then name."""
        stage, kernel = self.stage, self.wardrobe.kernel
        is_plain = all((loop.form, loop.step, loop.after) == ("less", 1, "") for loop in stage.loops)
        fits = len(stage.loops) == 2 and is_plain and not (self.form or stage.openmp or stage.directives)
        return fits and "auto" in kernel.directives and self.wardrobe.wears("flat", self.site, 0.4)

    def nest(self) -> list[str]:
        stage = self.stage
        lines = [line for each in stage.statements for line in self.statement(each)]
        if not (self.form or self.wardrobe.kernel.has_openmp()):
            lines = [*obstacles.hook(self.wardrobe, self.site, 0.08, f"(int){stage.loops[0].name}"), *lines]
        if self.is_flattened():
            outer, inner = stage.loops
            rows, columns = (f"POSITIVE({plus(loop.size, loop.high - loop.low)})" for loop in stage.loops)
            counters = f"{outer.name} = {outer.low} + flat / columns, {inner.name} = {inner.low} + flat % columns"
            head = f"for (int flat = 0; flat < rows{self.site} * columns; flat++)"
            self.before_region.append(f"const int rows{self.site} = {rows}, columns{self.site} = {columns};")
            return renamed(braced(head, [f"const int {counters};", *lines]), {"columns": f"columns{self.site}"})
        lines = braced(stage.loops[-1].head(), lines)
        for loop in reversed(stage.loops[:-1]):
            lines = [loop.head(), *indented(lines)]
        return [openmp.directive(self.wardrobe, stage, self.spare, self.in_team), *lines] if stage.openmp else lines

    def call(self, nest: list[str]) -> str:
        if self.form == "capture":
            name = self.wardrobe.fresh("step")
            self.before_region += braced(f"const auto {name} = [&]", nest, ";")
            return f"{name}();"
        if self.has_static:  # In C++ it keeps what the first call gave it.
            nest = [f"static const int first = {'n + 5' if self.wardrobe.cxx else '2'};", *nest]
        holders = [self.holders[array] for array in self.stage.arrays()]
        numbers = ["n", "m", "p", *(f"{each.name}_pitch" for each in holders)]
        parameters = [Parameter(each.name, each.parameter, each.argument) for each in holders]
        parameters += [Parameter(name, f"int {name}", name) for name in numbers if name in words(nest)]
        for scalar in self.stage.scalars():
            kind = reductions.spelled(self.wardrobe, scalar.type)
            parameters.append(Parameter(scalar.name, f"{kind} &{scalar.name}", scalar.name))
        call = self.helpers.define(f"stage {self.site}", "void", parameters, nest) + ";"
        if self.has_static and self.stage is self.wardrobe.kernel.stages[0]:
            self.before_region.append(f"if (p == 2) {call}")
        return call

    def lines(self) -> list[str]:
        stage, lines = self.stage, self.nest()
        if self.form:
            lines = [self.call(lines)]
            is_bare = not stage.directives or self.wardrobe.wears("placement", f"call {self.site}", 0.6)
            lines = lines if is_bare else braced("", lines)
        lines = [*pragma(stage.directives), *lines]
        return braced("if (p != 3)", lines) if stage.guarded else lines
