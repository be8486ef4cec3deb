"""Compares the cost model's ranking of schedules with their measured times, and prints a Markdown table.

The sizes are constants, so the model sees the very call that is timed. Its estimate for one core is compared with one
thread.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from catalog import EXAMPLES

FLAGS = ["-march=native", "-fopenmp", f"-I{EXAMPLES}"]
PROGRAM = """#include "harness.h"
enum {{ N = {size} }};
__attribute__((noinline)) void kernel(float (*restrict a)[N], float (*restrict b)[N], float (*restrict c)[N]) {{
#pragma weave {schedule}
  {loops}
}}
int main(void) {{
  void *a = random_floats(N * N), *b = random_floats(N * N), *c = random_floats(N * N);
  while (timing()) kernel(a, b, c);
}}
"""


@dataclass(frozen=True)
class Family:
    name: str
    size: int
    loops: str
    schedules: tuple[str, ...]


def over(*counters: str) -> str:
    return " ".join(f"for (int {each} = 1; {each} < N - 1; {each}++)" for each in counters)


def register_tile(rows: int, columns: int) -> str:
    return f"tile(i, j, {rows}, {columns}) reorder(jo, io, k, ii, ji) unroll(ii) vectorize(ji) cache(c, io)"


FAMILIES = (
    Family(
        "Matrix product",
        482,
        f"{over('i', 'j', 'k')} c[i][j] += a[i][k] * b[k][j];",
        (
            "reorder(j, i)",
            "reorder(k, j)",
            "reorder(k, i, j)",
            "reorder(j, k, i)",
            "unroll(j, 4)",
            "reorder(k, j) unroll(k, 4) vectorize(j)",
            "tile(i, k, j, 32, 32, 32) reorder(ii, ki, ji) vectorize(ji)",
            register_tile(2, 8),
            register_tile(6, 16) + " cache(b, jo)",
        ),
    ),
    Family(
        "Matrix times vector",
        3002,
        f"{over('i', 'j')} c[0][i] += a[i][j] * b[0][j];",
        (
            "split(i, 64)",
            "reorder(j, i)",
            "unroll(i, 2) cache(c, i)",
            "unroll(i, 4) cache(c, i)",
            "unroll(i, 8) cache(c, i)",
            "tile(i, j, 64, 64) reorder(ji, ii)",
            "reassociate(c) vectorize(j)",
        ),
    ),
    Family(
        "Transposition",
        3002,
        f"{over('i', 'j')} c[i][j] = a[j][i] + b[i][j];",
        (
            "split(i, 64)",
            "reorder(j, i)",
            "unroll(i, 4)",
            *(
                f"tile(i, j, {rows}, {columns})"
                for rows, columns in ((4, 4), (16, 16), (64, 64), (16, 512), (512, 512))
            ),
        ),
    ),
    Family(
        "Two stencils",
        3002,
        f"{{ {over('y', 'x')} b[y][x] = a[y][x - 1] + a[y][x] + a[y][x + 1];\n"
        f"    {over('y', 'x')} c[y][x] = b[y - 1][x] + b[y][x] + b[y + 1][x]; }}",
        (
            "vectorize(x)",
            "reorder(x, y)",
            "tile(c.y, c.x, 16, 16)",
            "fuse(b, c) vectorize(x)",
            "scratch(b) compute_at(c.y) vectorize(x)",
            "scratch(b) compute_at(c.x)",
            *(f"scratch(b) tile(c.y, c.x, 32, {columns}) compute_at(c.xo) store_at(c.xo)" for columns in (16, 512)),
        ),
    ),
    Family(
        "Time steps",
        2402,
        f"for (int t = 0; t < 8; t++) {{ {over('y', 'x')} b[y][x] = (a[y - 1][x] + a[y + 1][x] + a[y][x + 1]) * .3f;\n"
        f"    {over('y', 'x')} a[y][x] = (b[y - 1][x] + b[y + 1][x] + b[y][x - 1]) * .3f; }}",
        (
            "vectorize(x)",
            "tile(y, x, 16, 16)",
            "fuse(b.y, a.y) vectorize(x)",
            *(f"diamond(t, y, {steps}, 64) vectorize(x)" for steps in (2, 8)),
            *(f"skew(t, y) tile(t, y, {steps}, 32) reorder(yi, ti) vectorize(x)" for steps in (2, 8)),
            "skew(t, y, x) tile(t, y, x, 8, 16, 32)",
        ),
    ),
)


def build(tool: Path, family: Family, schedule: str, program: Path) -> float:
    """Returns the milliseconds that the model expects."""
    source, woven = program.with_suffix(".c"), program.with_suffix(".woven.c")
    source.write_text(PROGRAM.format(size=family.size, schedule=schedule, loops=family.loops), encoding="utf-8")
    explained = json.loads(subprocess.check_output([tool, "explain", "--format=json", source, "--", *FLAGS]))
    subprocess.run([tool, source, "-o", woven, "--fallback=abort", "--", *FLAGS], check=True)
    subprocess.run(["clang-22", "-O3", *FLAGS, woven, "-o", program], check=True)
    return 1e3 * float(explained["regions"][0]["expected"]["scheduled"]["oneCoreSeconds"])


def measure(program: Path) -> float:
    environment = os.environ | {"OMP_NUM_THREADS": "1", "EXAMPLE_SECONDS": "0.1"}
    done = subprocess.run([program], env=environment, capture_output=True, text=True, check=True)
    return float(done.stderr.split()[0])


def rank_correlation(some: list[float], others: list[float]) -> float:
    """Spearman's. Ties share the mean of their ranks."""

    def ranks(values: list[float]) -> list[float]:
        return [sorted(values).index(each) + (values.count(each) - 1) / 2 for each in values]

    return statistics.correlation(ranks(some), ranks(others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True, help="the loopweave program")
    tool = parser.parse_args().tool.resolve()
    print("| Loops | Schedules | Rank correlation | The model's best, over the fastest |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for family in FAMILIES:
            programs = {schedule: Path(folder, f"program{index}") for index, schedule in enumerate(family.schedules)}
            expected = [build(tool, family, schedule, program) for schedule, program in programs.items()]
            measured = [measure(program) for program in programs.values()]
            loss = measured[expected.index(min(expected))] / min(measured)
            print(f"| {family.name} | {len(programs)} | {rank_correlation(expected, measured):.2f} | {loss:.2f}x |")


if __name__ == "__main__":
    main()
