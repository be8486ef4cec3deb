"""A kernel's whole text: its declarations, its function, and the entry through which the driver knows it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import obstacles
import openmp
import reductions
from holders import Holder, Parameter, Temporary, swap, wears_disjoint
from kernels import FLOATING, Array, Kernel
from stages import StagePrinter, pragma
from text import braced, words
from wardrobe import Wardrobe

HERE = Path(__file__).resolve().parent
PARTS = dict(zip((*FLOATING, "bool"), ("FloatParts", "DoubleParts", "LongDoubleParts", "BoolParts"), strict=True))


class Program:
    def __init__(self, kernel: Kernel, index: int) -> None:
        self.kernel = kernel
        self.wardrobe = wardrobe = Wardrobe(kernel)
        self.caller = openmp.caller(wardrobe)
        # With a negative size, a vector's constructor throws.
        has_temporary = kernel.arrays() != kernel.parameters()
        self.may_throw = kernel.cxx and has_temporary and not self.caller and wardrobe.wears("throw", "", 0.15)
        self.parameters = [Parameter(wardrobe, each, f"arrays[{i}]") for i, each in enumerate(kernel.parameters())]
        self.temporaries = [Temporary(wardrobe, a, self.may_throw) for a in kernel.arrays() if a.role == "temporary"]
        self.holders: dict[Array, Holder] = {each.array: each for each in (*self.parameters, *self.temporaries)}
        self.has_team = not self.caller and openmp.starts_team(wardrobe)
        in_team = self.caller == "team" or self.has_team
        self.stages = [StagePrinter(wardrobe, self.holders, each, in_team) for each in kernel.stages]
        self.sizes = {
            each.array.axes[0].size: each.size()
            for each in self.parameters
            if each.size() and wardrobe.wears("size", each.site, 0.7)
        }
        function, call = self.function(self.body())
        declarations = [*wardrobe.lines("early"), *wardrobe.lines("helpers"), *wardrobe.lines("late")]
        self.includes = wardrobe.lines("include")
        self.code = "\n".join([*declarations, *function]).replace("$", f"_{index}")
        self.entry = "\n".join(self.entry_lines(call)).replace("$", f"_{index}")

    def body(self) -> list[str]:
        kernel, wardrobe = self.kernel, self.wardrobe
        texts = [stage.lines() for stage in self.stages]
        before_region = [line for stage in self.stages for line in stage.before_region]
        scalars = {scalar: operator for stage in kernel.stages for scalar, operator in stage.scalars().items()}
        counters = sorted({name for stage in kernel.stages for name in stage.outside_counters()})
        spares = {stage.spare: stage.scalar for stage in self.stages if stage.spare}
        lines = [f"const int {name} = {size};" for name, size in self.sizes.items()]
        lines += [reductions.declaration(wardrobe, each.name, each.type, scalars[each]) for each in scalars]
        lines += [f"int {name} = -7;" for name in counters] + [f"{kind} {name} = 5;" for name, kind in spares.items()]
        late = kernel.late and kernel.around == "nothing" and not before_region
        undeclared = list(self.temporaries)
        region: list[str] = []
        directives = list(kernel.directives)
        is_alone = not self.caller and not self.has_team
        for stage, text in zip(kernel.stages, texts, strict=True):
            for holder in [each for each in undeclared if each.array in stage.arrays()]:
                (region if late else lines).extend(holder.setup)
                undeclared.remove(holder)
            region += text
            if is_alone and directives and stage is not kernel.stages[-1]:
                region += obstacles.between_stages(wardrobe, str(stage.label), directives)
        if self.has_team:
            region = ["#pragma omp parallel", *braced("", region)]
        if wears_disjoint(wardrobe):
            directives += [
                f"disjoint({each.name})" for each in self.parameters if each.form == "" and not each.is_swapped
            ]
        if kernel.swapped:
            region.append(swap(wardrobe, kernel, self.holders[kernel.swapped[0]]))
        if kernel.around == "time":
            can_stop = is_alone and "t" not in words(kernel.all_directives())
            region = obstacles.time_loop(wardrobe, pragma(directives), region, can_stop)
        elif kernel.around == "block":
            region = [*pragma(directives), *braced("if (p != 6)" * wardrobe.wears("placement", "if", 0.15), region)]
        if not (late or self.caller or kernel.has_openmp()):
            region = openmp.around(wardrobe, region)
        releases = [line for holder in self.temporaries for line in holder.cleanup]
        results = [*(reductions.digest(wardrobe, each.name, each.type) for each in scalars), *counters, *spares]
        stores = [f"results[{position}] = {result};" for position, result in enumerate(results)]
        return [*wardrobe.lines("local"), *lines, *before_region, *region, *releases, *stores]

    def function(self, body: list[str]) -> tuple[list[str], str]:
        """Its definition, and a call to it."""
        wardrobe = self.wardrobe
        parameters = {f"int {name}": name for name in "nmp" if name not in self.sizes} | {"double *results": "results"}
        for holder in self.parameters:
            parameters[holder.parameter] = holder.name
            if holder.array.pitched:
                parameters[f"int {holder.name}_pitch"] = f"{holder.array.axes[1].extent()} - (p == 5)"
        if "knob" in words(body):
            parameters["Tuned$ &knob"] = "knob"
        form = wardrobe.pick("host", "", 0.5, "", "template method lambda namespace")
        clashes = "gain$" in words(wardrobe.lines("early")) and wardrobe.wears("clash", "gain", 0.8)
        if clashes and not form:
            body = [wardrobe.vary("own gain", ["const int gain$ = 4;", "enum { gain$ = 4 };"]), *body]
        if form == "lambda":
            parameters |= {"int gain$": "4"} if clashes else {}
            body = [*braced("const auto job = [&]", body, ";"), "job();"]
        head, call = f"void kernel$({', '.join(parameters)})", f"({', '.join(parameters.values())});"
        if form == "template":
            return braced(f"template <int {'gain$' if clashes else 'N'}> {head}", body), f"kernel$<4>{call}"
        if form == "method":
            inside = [*braced(head, body), *["private:", "int gain$ = 4;"] * clashes]
            return braced("struct Host$", inside, ";"), f"Host$().kernel${call}"
        if form == "namespace":
            inside = ["const int gain$ = 4;"] * clashes + braced(head, body)
            return braced("namespace app$", inside), f"app$::kernel${call}"
        return braced(f"static {head}", body), f"kernel${call}"

    def shape(self, position: int, holder: Parameter) -> str:
        array = holder.array
        kept = int(f"scratch({array.name})" not in self.kernel.all_directives())
        group = -1 if array.limit else [each.element for each in self.parameters].index(holder.element)
        parts = f"{PARTS.get(array.type, 'IntegerParts')}, {2 if holder.layout else 1}, sizeof({array.type})"
        limit = f"POSITIVE({array.limit} - 1) + 1" if array.limit else "0"
        return f"describe(&arrays[{position}], {array.count()}, {parts}, {limit}, {group}, {kept});"

    def entry_lines(self, call: str) -> list[str]:
        kernel = self.kernel
        # A container's size cannot be negative.
        sizes = [f"{name} = POSITIVE({name});" for name in self.sizes]
        calls = openmp.call_in(self.caller, call)
        if self.may_throw:
            self.includes.append("#include <stdexcept>")
            calls = [f"try {{ {call} }} catch (const std::length_error &) {{ results[Results - 1] = 1; }}"]
        run = [*sizes, *(line for each in self.parameters for line in each.setup)]
        run += ["Tuned$ knob;"] * ("knob" in words([call])) + calls
        run += [line for each in self.parameters for line in each.cleanup]
        shapes = [self.shape(position, holder) for position, holder in enumerate(self.parameters)]
        overlaps = not (kernel.restrict or kernel.has_openmp() or any(each.is_copy for each in self.parameters))
        flushes = any(stage.flushes for stage in self.stages) and self.caller in ("", "critical")
        return [
            *braced("UNOPTIMIZED static void run$(int n, int m, int p, double *results, void **arrays)", run),
            *braced(
                "UNOPTIMIZED static int arrays$(int n, int m, int p, struct Array *arrays)",
                [*sizes, *shapes, f"return {len(shapes)};"],
            ),
            f"EXPORTED const struct Kernel entry$ = {{run$, arrays$, {kernel.seed}, {int(overlaps)}, {int(flushes)}}};",
        ]


def includes(programs: Iterable[Program]) -> str:
    return "".join(f"{line}\n" for line in sorted({line for program in programs for line in program.includes}))


def suffix(kernel: Kernel) -> str:
    return ".cpp" if kernel.cxx else ".c"


def standalone(kernel: Kernel, comment: str) -> str:
    """A program that needs no other file, and prints a digest of what each call computes."""
    program = Program(kernel, 0)
    remarks = "".join(f"// {line}\n" for line in comment.splitlines())
    shared, calls = ((HERE / name).read_text() for name in ("kernels.h", "calls.h"))
    main = "int main(void) {\n  printCalls(&entry_0);\n  return 0;\n}\n"
    return f"{remarks}{includes([program])}\n{shared}\n{program.code}\n\n{program.entry}\n\n{calls}\n{main}"
