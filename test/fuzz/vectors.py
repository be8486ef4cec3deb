#!/usr/bin/env python3
"""Random vector loops over every type of element, with conditions, calls, conversions, strides and inner loops.

Each is built before and after it is rewritten, and has to give the same bits. Arrays have exactly the elements that the
original touches, so that ASan sees any other access.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    kind: str  # "signed", "unsigned" or "real"

    @property
    def suffix(self) -> str:
        return "f" if self.name == "float" else ""


INTEGERS = [
    Type(f"{prefix}int{bits}_t", bits, kind)
    for bits in (8, 16, 32, 64)
    for prefix, kind in (("", "signed"), ("u", "unsigned"))
]
REALS = [Type("float", 32, "real"), Type("double", 64, "real")]
INT = INTEGERS[4]
LENGTHS = "0, 1, 3, 16, 37, 64, 150"

PRELUDE = r"""#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <algorithm>
#endif
static unsigned long long state = 1, hash;
static unsigned long long draw(void) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return state ^ state >> 29;
}
static double real(void) {
  const double special[] = {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999997, 8388609.0, -3e9, 1e18, INFINITY, NAN};
  return draw() % 8 ? (double)(draw() % 60001) / 97 - 300 : special[draw() % 13];
}
static void *array(long count, size_t size, int is_real) {
  char *data = (char *)malloc(count > 0 ? count * size : 1);
  for (long i = 0; i < count; i++) {
    const double wide = real();
    const float narrow = (float)wide;
    const unsigned long long bits = draw() % 3 ? draw() : draw() % 9 - 4;
    memcpy(data + i * size, !is_real ? (const void *)&bits : size == 4 ? (const void *)&narrow : &wide, size);
  }
  return data;
}
static void digest(const void *data, long count, size_t size, int is_real) {
  for (long i = 0; i < count; i++) {
    unsigned long long bits = 0;
    memcpy(&bits, (const char *)data + i * size, size);
    if (is_real && (size == 4 ? isnan(((const float *)data)[i]) : isnan(((const double *)data)[i]))) bits = 1;
    hash = (hash ^ bits) * 1099511628211ull + (hash >> 40);
  }
}
"""


@dataclass
class Array:
    name: str
    type: Type
    stride: int
    reach: int  # The offsets are below this.
    is_output: bool = False
    is_column: bool = False  # It has a row for each `i`, which the outer loop walks along.

    def element(self, offset: int) -> str:
        if self.is_column:
            index = f"i * (n + 2) + {'j' if self.stride > 0 else 'n - 1 - j'}"
        else:
            index = {1: "i", -1: "n - 1 - i"}.get(self.stride, f"{self.stride} * i")
        return f"{self.name}[{index}{f' + {offset}' if offset else ''}]"

    @property
    def count(self) -> str:
        if self.is_column:
            return f"(n ? (n - 1) * (n + 3) + {self.reach} : 0)"
        return f"(n ? {abs(self.stride)} * (n - 1) + {self.reach} : 0)"


@dataclass
class Kernel:
    """Writes one function. No expression of it overflows, divides by zero or converts a number that is too large."""

    dice: random.Random
    name: str
    is_cxx: bool
    arrays: list[Array] = field(default_factory=list)
    variables: list[tuple[str, Type]] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    in_helper: bool = False
    carries: bool = False

    def __post_init__(self) -> None:
        widest = self.dice.choice([8, 16, 32, 32, 32, 64])
        self.has_columns = self.dice.random() < 0.2
        self.types = [each for each in INTEGERS + 3 * REALS if each.bits <= widest]

    def any_type(self) -> Type:
        return self.dice.choice(self.types)

    def load(self, wanted: Type) -> str:
        known = [each for each in self.arrays if each.type == wanted and not each.is_output]
        if not known or self.dice.random() < 0.2:
            stride = self.dice.choice([1, 1, 1, 1, 1, 1, -1, 2, 3, 4, 5])
            is_column = self.has_columns and abs(stride) == 1
            known = [Array(f"a{len(self.arrays)}", wanted, stride, 1, is_column=is_column)]
            self.arrays += known
        chosen, offset = self.dice.choice(known), self.dice.choice([0, 0, 1, 2])
        chosen.reach = max(chosen.reach, offset + 1)
        return chosen.element(offset)

    def leaf(self, wanted: Type) -> str:
        names = [name for name, own in self.variables if own == wanted]
        roll = self.dice.random()
        if names and (roll < 0.4 or (self.in_helper and roll < 0.8)):
            return self.dice.choice(names)
        if roll < 0.8 and not self.in_helper:
            return self.load(wanted)
        if roll < 0.9 and not self.in_helper:
            return f"({wanted.name}){self.dice.choice(['i', 'n', '(i & 3)', '(n - 2 * i)'])}"
        if wanted.kind == "real":
            return self.dice.choice(["0.0", "1.0", "0.3", "255.0", "-7.25"]) + wanted.suffix
        return f"({wanted.name}){self.dice.choice([0, 1, 3, 100, 127, 255, -1, -128, 40000])}"

    def condition(self, depth: int) -> str:
        roll = self.dice.random()
        if depth > 0 and roll < 0.25:
            return f"({self.condition(depth - 1)} {self.dice.choice(['&&', '||'])} {self.condition(depth - 1)})"
        if roll < 0.4 and not self.in_helper:
            return self.dice.choice(["(n > 20)", "(n & 1)", "(i > 2)", "!(i % 3)"])
        own = self.any_type()
        operator = self.dice.choice(["<", "<", ">", ">", "<=", ">=", "==", "!="])
        return f"({self.value(own, depth - 1)} {operator} {self.value(own, depth - 1)})"

    def converted(self, wanted: Type, depth: int) -> str:
        source = self.any_type()
        value = self.value(source, depth)
        if source.kind != "real" or wanted.kind == "real":
            return f"({wanted.name})({value})"
        low, high = (0, 2**wanted.bits - 1) if wanted.kind == "unsigned" else (-(2 ** (wanted.bits - 1)), 127)
        low, high = max(low, -(10**6)), min(high, 4 * 10**9)
        inside = self.dice.choice(["v", "v", f"lrint{source.suffix}(v)", f"lround{source.suffix}(v)"])
        body = f"if (!(v > {low})) return {low};\n  return v >= {high} ? {high} : ({wanted.name}){inside};"
        return self.helper(wanted, f"{source.name} v", body, value)

    def helper(self, result: Type, parameters: str, body: str, arguments: str) -> str:
        name = f"{self.name}_h{len(self.helpers)}"
        self.helpers.append(f"static inline {result.name} {name}({parameters}) {{\n  {body}\n}}\n")
        return f"{name}({arguments})"

    def call(self, wanted: Type, depth: int) -> str:
        other = self.any_type()
        arguments = f"{self.value(wanted, depth)}, {self.value(other, depth)}"
        outer = self.variables, self.in_helper
        self.variables, self.in_helper = [("p", wanted), ("q", other)], True
        body = (
            f"if ({self.condition(1)}) return {self.value(wanted, 1)};\n  p = {self.value(wanted, depth)};\n"
            f"  return {self.value(wanted, 1)};"
        )
        self.variables, self.in_helper = outer
        return self.helper(wanted, f"{wanted.name} p, {other.name} q", body, arguments)

    def real(self, own: Type, operand: Callable[[], str]) -> str:
        unary = self.dice.choice(
            ["floor", "ceil", "trunc", "round", "rint", "nearbyint", "fabs", "sqrt", "sqrt", "erf"]
        )
        forms: list[Callable[[], str]] = [
            lambda: f"({operand()} {self.dice.choice('+-*/')} {operand()})",
            lambda: f"({operand()} * {operand()} {self.dice.choice('+-')} {operand()})",
            lambda: f"({operand()} {self.dice.choice('+-')} {operand()} * {operand()})",
            lambda: f"-({operand()})",
            lambda: f"{unary}{own.suffix}({operand()})",
            lambda: f"{unary}{own.suffix}({operand()})",
            # Which zero these give is open, and so is the sign of a NaN.
            lambda: f"({self.dice.choice(['fmin', 'fmax'])}{own.suffix}({operand()}, {operand()}) + 0.0{own.suffix})",
            lambda: f"copysign{own.suffix}({operand()}, ({own.name}){self.leaf(INT)})",
            lambda: f"fma{own.suffix}({operand()}, {operand()}, {operand()})",
        ]
        return self.dice.choice(forms)()

    def integer(self, own: Type, operand: Callable[[], str]) -> str:
        wrapping = f"(uint{own.bits}_t)" if own.bits >= 32 else ""
        factor = wrapping or ("(unsigned)" if own.name == "uint16_t" else "")
        forms: list[Callable[[], str]] = [
            lambda: f"{wrapping}{operand()} {self.dice.choice('+-')} {operand()}",
            lambda: f"{factor}{operand()} * {operand()}",
            lambda: f"{operand()} {self.dice.choice('&|^')} {operand()}",
            lambda: f"({wrapping}{operand()} + {operand()} + 1) {self.dice.choice(['>> 1', '/ 3', '% 7', '>> 9'])}",
            lambda: f"{operand()} {self.dice.choice(['/ 5', '% 9', '>> 3'])}",
            lambda: f"{operand()} >> ({operand()} & {max(own.bits, 32) - 1})",
            lambda: f"(uint{max(own.bits, 32)}_t){operand()} << {self.dice.choice(['2', f'({operand()} & 15)'])}",
            lambda: f"~{operand()}",
            lambda: f"abs((int16_t){operand()} - (uint8_t){operand()})",
            lambda: f"({self.condition(1)} ? 1 : 0) + !{operand()}",
            lambda: f"({(divisor := self.leaf(own))} > 0 ? {operand()} / {divisor} : 1)",
        ]
        return f"({own.name})({self.dice.choice(forms)()})"

    def value(self, wanted: Type, depth: int) -> str:
        if depth <= 0:
            return self.leaf(wanted)

        def operand() -> str:
            return self.value(wanted, depth - self.dice.choice([1, 1, 2]))

        roll = self.dice.random()
        if roll < 0.15:
            return f"({wanted.name})({self.condition(depth - 1)} ? {operand()} : {operand()})"
        if roll < 0.35:
            return self.converted(wanted, depth - 1)
        if roll < 0.42 and not self.in_helper:
            return self.call(wanted, depth - 1)
        if roll < 0.5 and self.is_cxx:
            return f"({wanted.name})std::{self.dice.choice(['min', 'max'])}<{wanted.name}>({operand()}, {operand()})"
        return self.real(wanted, operand) if wanted.kind == "real" else self.integer(wanted, operand)

    def output(self, own: Type, stride: int = 1, reach: int = 1) -> Array:
        self.arrays.append(Array(f"o{len(self.arrays)}", own, stride, reach, is_output=True))
        self.arrays[-1].is_column = self.has_columns and abs(stride) == 1 and self.dice.random() < 0.6
        return self.arrays[-1]

    def inner_loop(self, own: Type) -> str:
        name, start, bound = f"v{len(self.variables)}", self.value(own, 1), self.leaf(INTEGERS[1])
        outer = self.variables, self.in_helper
        self.variables, self.in_helper = [*self.variables, (name, own)], True
        jump = self.dice.choice(["", f"if ({self.condition(0)}) {self.dice.choice(['break', 'continue'])}; "])
        body = f"{jump}{name} = {self.value(own, 1)};"
        self.in_helper = outer[1]
        return (
            f"{own.name} {name} = {start}; for (int k = {bound} & 7; k != 0; k /= 2) {{ {body} }} "
            f"{self.output(own).element(0)} = {name};"
        )

    def statement(self) -> str:
        own, roll = self.any_type(), self.dice.random()
        if roll < 0.1 and not self.carries:
            return self.inner_loop(own)
        if roll < 0.3:
            name, start = f"v{len(self.variables)}", self.value(own, 2)
            self.variables.append((name, own))
            return f"{own.name} {name} = {start}; if ({self.condition(1)}) {name} = {self.value(own, 1)};"
        if roll < 0.45:
            stride = self.dice.choice([2, 3, 4])
            pixels = self.output(own, stride, stride)
            if self.dice.random() < 0.3 and not self.variables and not self.carries and not self.has_columns:
                return f"for (int c = 0; c < {stride}; c++) {pixels.name}[{stride} * i + c] = {self.value(own, 1)};"
            offsets = self.dice.sample(range(stride), self.dice.choice([stride, stride, stride - 1]))
            return " ".join(f"{pixels.element(offset)} = {self.value(own, 1)};" for offset in offsets)
        target = self.output(own, self.dice.choice([1, 1, 1, 1, -1])).element(0)
        if roll < 0.6:
            return f"if ({self.condition(2)}) {target} = {self.value(own, 2)};"
        if roll < 0.7:
            return (
                f"if ({self.condition(1)}) {target} = {self.value(own, 2)}; else {{ {target} = {self.value(own, 2)}; }}"
            )
        if roll < 0.75 and not self.carries:
            return f"if ({self.condition(1)}) continue; {target} = {self.value(own, 2)};"
        return f"{target} {'=' if roll < 0.9 else '-=' if own.kind == 'real' else '^='} {self.value(own, 3)};"

    def state(self) -> tuple[str, str, str]:
        """What passes between iterations: its declaration, its statements, and a number that shows its result."""
        own, kind = self.any_type(), self.dice.choice(["none", "none", "none", "reduction", "search", "sum", "dot"])
        if self.has_columns:
            return "", "", "0"
        if kind == "dot":
            factors = " * ".join(self.value(self.dice.choice(INTEGERS[:3]), 1) for _ in range(2))
            return "uint32_t s = 3;", f"s += {factors};", "s"
        if kind == "search":
            term, beats = self.value(own, 1), self.dice.choice(["<", ">", "<=", ">="])
            update = self.dice.choice(
                [f"if (t {beats} s) {{ s = t; at = i; }}", f"at = t {beats} s ? i : at; s = t {beats} s ? t : s;"]
            )
            return f"{own.name} s = 3; int at = -1;", f"const {own.name} t = {term}; {update}", "at * 2 + (s > 4)"
        own = self.dice.choice([each for each in self.types if each.kind == "unsigned" or each.bits == 8])
        term = self.value(own, 1)
        if kind == "reduction":
            update = self.dice.choice(
                [f"s += {term};", f"s ^= {term};", f"s |= {term};", f"if ({term} > s) s = {term};"]
            )
            return f"{own.name} s = 3;", update, "s"
        if kind == "sum":
            update = self.dice.choice([f"s += {term};", f"s = s - {term};", f"if ({self.condition(1)}) s++;"])
            order = self.dice.sample([update, f"{self.output(own).element(0)} = s;"], 2)
            return f"{own.name} s = 3;", " ".join(order), "s"
        return "", "", "0"

    def write(self) -> tuple[str, str]:
        """The function, and the code that calls it for one length."""
        before, carried, result = self.state()
        is_search, self.carries = "at = " in before, bool(carried)
        body = [carried, *(self.statement() for _ in range(0 if is_search else self.dice.choice([1, 2, 3])))]
        if not carried and not any(each.is_output for each in self.arrays):
            body.append(f"{self.output(self.variables[-1][1]).element(0)} = {self.variables[-1][0]};")
        pragma = self.dice.choice(["vectorize(i)", "vectorize(i)", "vectorize(i, 4)", "split(i, 32) vectorize(ii)"])
        if self.has_columns:
            pragma = f"split(i, {self.dice.choice([8, 16, 32])}) reorder(io, j) vectorize(ii)"
        elif not carried and self.dice.random() < 0.2:
            pragma = "parallel(i) vectorize(i)"
        outer = "  for (int j = 0; j < n; j++)\n" if self.has_columns else ""
        parameters = "".join(
            f", {'' if each.is_output else 'const '}{each.type.name} *{each.name}" for each in self.arrays
        )
        function = (
            f"{''.join(self.helpers)}long long {self.name}(int n{parameters}) {{\n  {before}\n#pragma weave {pragma}\n"
            f"{outer}  for (int i = 0; i < n; i++) {{\n    " + "\n    ".join(body) + f"\n  }}\n  return {result};\n}}\n"
        )
        shapes = {
            each.name: f"{each.count}, {each.type.bits // 8}, {int(each.type.kind == 'real')}" for each in self.arrays
        }
        call = "".join(
            f"{each.type.name} *{each.name} = ({each.type.name} *)array({shapes[each.name]}); " for each in self.arrays
        )
        call += f"hash += {self.name}(n{''.join(f', {each.name}' for each in self.arrays)}); "
        twins = [
            (a, o)
            for a in self.arrays
            for o in self.arrays
            if o.is_output and not a.is_output and shapes[a.name] == shapes[o.name] and a.type == o.type
        ]
        for source, target in twins[:1]:
            names = ", ".join(target.name if each is source else each.name for each in self.arrays)
            call += f"hash += {self.name}(n, {names}); "
        return function, call + "".join(f"digest({name}, {shape}); free({name}); " for name, shape in shapes.items())


def program(seeds: range, is_cxx: bool) -> str:
    kernels = {seed: Kernel(random.Random(seed), f"k{seed}", is_cxx).write() for seed in seeds}
    calls = "".join(
        f"  hash = 0;\n  for (int k = 0; k < 7; k++) {{ const int n = lengths[k]; {call}}}\n"
        f'  printf("k{seed} %llx\\n", hash);\n'
        for seed, (_, call) in kernels.items()
    )
    functions = "".join(function for function, _ in kernels.values())
    return f"{PRELUDE}{functions}int main(void) {{\n  const int lengths[] = {{{LENGTHS}}};\n{calls}}}\n"


@dataclass(frozen=True)
class Build:
    compiler: str  # "gcc" or "clang"
    target: list[str]  # Loopweave gets these flags too.
    flags: list[str]
    runner: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)  # Loopweave's own.


EXACT, ARM = "-ffp-contract=off", ["--target=aarch64-linux-gnu"]
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
BUILDS = {
    "sanitized": Build("clang", [], ["-O1", EXACT, "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]),
    "gcc": Build("gcc", [], ["-O3", EXACT, "-fopenmp"]),
    "gcc-avx2": Build("gcc", ["-march=haswell"], ["-O3", EXACT, "-fopenmp"]),
    "gcc-native": Build("gcc", ["-march=native"], ["-O3", EXACT, "-fopenmp"]),
    "gcc-fused": Build("gcc", ["-march=native"], ["-O3"]),
    "clang-avx2": Build("clang", ["-march=haswell"], ["-O3", "-fopenmp"]),
    "clang-native": Build("clang", ["-march=native"], ["-O3", "-fopenmp"]),
    "gcc-dispatch": Build("gcc", [], ["-O3", "-fopenmp"], options=["--dispatch=avx512"]),
    "gcc-dispatch-fused": Build("gcc", ["-march=haswell"], ["-O3", "-fopenmp"], options=["--dispatch=avx512"]),
    "clang-dispatch": Build("clang", [], ["-O3", "-fopenmp"], options=["--dispatch=avx512"]),
    "gcc-arm": Build("gcc", ARM, ["-O3", EXACT], QEMU),
    "clang-arm": Build("clang", ARM, ["-O3"], QEMU),
}


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, words))} exits with {result.returncode}:\n{result.stderr[-3000:]}")
    return result


def check(source: Path, build: Build, tool: Path, clang: str) -> int:
    """Returns the number of kernels whose vectors are written out."""
    is_cxx, output, binary = source.suffix == ".cpp", source.with_stem("rewritten"), source.with_suffix("")
    run(tool, source, "-o", output, *build.options, "--", "-fopenmp", *build.target)
    reference = [clang, *(["--driver-mode=g++"] if is_cxx else []), *build.target]
    gcc = ("aarch64-linux-gnu-" if build.runner else "") + ("g++" if is_cxx else "gcc")
    compiler = reference if build.compiler == "clang" else [gcc, *([] if build.runner else build.target)]
    run(*reference, "-w", *(flag for flag in build.flags if flag == EXACT), source, "-lm", "-o", binary)
    expected = run(*build.runner, binary).stdout.splitlines()
    # The generated code has conversions and comparisons to warn of. Vectors add none of those.
    run(*compiler, *build.flags, "-Wno-overflow", "-Werror=psabi", output, "-lm", "-o", binary)
    if wrong := [line.split()[0] for line in run(*build.runner, binary).stdout.splitlines() if line not in expected]:
        sys.exit(f"{' '.join(compiler + build.flags)}: {', '.join(wrong)} in {source} give other results")
    return sum(
        "_rest = " in each or "loopweave_transpose" in each for each in output.read_text().split("// loopweave:")[1:]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/bin/loopweave"))
    parser.add_argument("--clang", default="clang-22", help="the C driver")
    parser.add_argument("--seed", type=int, default=0, help="that of the first kernel")
    parser.add_argument("--kernels", type=int, default=30, help="for each build")
    parser.add_argument("--builds", nargs="+", choices=BUILDS, default=[name for name in BUILDS if "arm" not in name])
    parser.add_argument("--keep", type=Path, help="the folder to work in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for index, name in enumerate(arguments.builds):
            first = arguments.seed + index * arguments.kernels
            is_cxx = first // arguments.kernels % 2 == 1
            source = (arguments.keep or Path(scratch)) / ("kernels.cpp" if is_cxx else "kernels.c")
            source.write_text(program(range(first, first + arguments.kernels), is_cxx))
            written = check(source, BUILDS[name], arguments.tool, arguments.clang)
            print(f"{name}: {arguments.kernels} kernels agree, {written} with vectors of their own")
            if 2 * written < arguments.kernels:
                sys.exit("that is too few")


if __name__ == "__main__":
    main()
