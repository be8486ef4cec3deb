#!/usr/bin/env python3
"""Calls random nests on blocks of one arena, at random places and pitches, and checks that their guards are exact.

A call is safe if no two instances store to one element, none reads through one pointer what any stores through
another, and rows that are stored in steps do not lie between each other's elements. Exits with 1 if a safe call
takes the original loops, or if any call changes a result.
"""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ARENA = 1024
SIGNATURE = "int h, int w, float *out, int out_pitch, const float *in, int in_pitch"
SCHEDULES = ["parallel(y)", "reorder(x, y)", "reverse(y) reverse(x)", "tile(y, x, 2, 2) parallel(yo, xo)"]


@dataclass(frozen=True)
class Subscript:
    """`(y + down) * pitch + step * x + right`, with the counters swapped if it is turned."""

    down: int
    right: int
    step: int
    turned: bool

    def text(self, array: str) -> str:
        row, column = "xy" if self.turned else "yx"
        return f"{array}[({row} + {self.down}) * {array}_pitch + {self.step} * {column} + {self.right}]"

    def offset(self, y: int, x: int, pitch: int) -> int:
        row, column = (x, y) if self.turned else (y, x)
        return (row + self.down) * pitch + self.step * column + self.right


@dataclass(frozen=True)
class Call:
    h: int
    w: int
    out: int
    out_pitch: int
    source: int
    source_pitch: int


@dataclass(frozen=True)
class Nest:
    store: Subscript
    loads: list[Subscript]
    schedule: str

    def text(self, name: str) -> str:
        value = " + ".join(load.text("in") for load in self.loads)
        return (
            f"static void {name}({SIGNATURE}) {{\n#pragma weave {self.schedule}\n"
            "  for (int y = 0; y < h; y++)\n"
            f"    for (int x = 0; x < w; x++) {self.store.text('out')} = "
            f"({value}) * 0.4f + 0.01f * y - 0.03f * x;\n}}\n"
        )

    def is_safe(self, call: Call) -> bool:
        points = [(y, x) for y in range(call.h) for x in range(call.w)]
        stored = {call.out + self.store.offset(y, x, call.out_pitch) for y, x in points}
        loaded = {call.source + load.offset(y, x, call.source_pitch) for y, x in points for load in self.loads}
        rows, columns = (call.w, call.h) if self.store.turned else (call.h, call.w)
        interleaves = self.store.step > 1 and rows > 1 and abs(call.out_pitch) <= self.store.step * (columns - 1)
        return len(stored) == len(points) and not stored & loaded and not interleaves


def random_nest(dice: random.Random) -> Nest:
    def subscript() -> Subscript:
        return Subscript(dice.randint(-1, 1), dice.randint(-1, 2), dice.choice([1, 1, 1, 2, -1]), dice.random() < 0.2)

    first = subscript()
    below = Subscript(first.down + 1, first.right, first.step, first.turned)
    return Nest(subscript(), dice.choice([[first], [first, below]]), dice.choice(SCHEDULES))


def random_call(dice: random.Random) -> Call:
    pitch = dice.randint(-16, 16)
    other = dice.choice([pitch, pitch, -pitch, dice.randint(-16, 16)])
    return Call(dice.randint(0, 5), dice.randint(0, 5), ARENA // 2, pitch, ARENA // 2 + dice.randint(-40, 40), other)


def program(nests: list[Nest], calls: list[Call]) -> str:
    rows = ",\n".join(f"{{{c.h}, {c.w}, {c.out}, {c.out_pitch}, {c.source}, {c.source_pitch}}}" for c in calls)
    functions = "".join(nest.text(f"nest{number}") for number, nest in enumerate(nests))
    names = ", ".join(f"nest{number}" for number in range(len(nests)))
    return f"""#include "case.h"
{functions}
int main(void) {{
  static const int calls[][6] = {{{rows}}};
  static void (*const nests[])({SIGNATURE}) = {{{names}}};
  static float arena[{ARENA}];
  for (int nest = 0; nest < {len(nests)}; nest++)
    for (int call = 0; call < {len(calls)}; call++) {{
      const int *c = calls[call];
      fprintf(stderr, "@");
      fill(arena, {ARENA});
      nests[nest](c[0], c[1], arena + c[2], c[3], arena + c[4], c[5]);
      show(arena, sizeof arena);
    }}
}}
"""


def run_both(text: str, tool: Path, folder: Path) -> list[subprocess.CompletedProcess[str]]:
    original, rewritten = folder / "original.c", folder / "rewritten.c"
    flags = ["-fopenmp", "-ffp-contract=off", f"-I{Path(__file__).resolve().parents[1] / 'cases'}"]
    original.write_text(text)
    subprocess.run([tool, original, "-o", rewritten, "--fallback=report", "--", *flags], check=True)
    results = []
    for source in original, rewritten:
        subprocess.run(["gcc", "-O1", *flags, source, "-o", folder / "program"], check=True)
        results.append(subprocess.run([folder / "program"], capture_output=True, text=True, check=True))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--nests", type=int, default=20)
    parser.add_argument("--calls", type=int, default=400)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    nests = [random_nest(dice) for _ in range(options.nests)]
    calls = [random_call(dice) for _ in range(options.calls)]
    with tempfile.TemporaryDirectory() as folder:
        original, rewritten = run_both(program(nests, calls), options.tool, Path(folder))
    pairs = [(nest, call) for nest in nests for call in calls]
    outcomes = zip(
        pairs, original.stdout.split(), rewritten.stdout.split(), rewritten.stderr.split("@")[1:], strict=True
    )
    safe = faults = 0
    for (nest, call), expected, found, report in outcomes:
        safe += nest.is_safe(call)
        if expected != found or (report and nest.is_safe(call)):
            faults += 1
            print("wrong result" if expected != found else report.strip(), nest, call)
    print(f"{safe} safe calls, {len(pairs) - safe} others, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
