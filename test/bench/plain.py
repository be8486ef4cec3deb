"""Times `auto` on the loops in plain/, each beside the peer that its target names, and prints a Markdown table."""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from build import Contender
from catalog import EXAMPLES, HERE
from measure import environment

PLAIN = HERE / "plain"
FLAGS = ["-O3", "-march=native", "-fopenmp", "-ffp-contract=fast", "-fno-math-errno"]
ALIGNED = "-falign-loops=64"  # Otherwise the place of a short loop in its cache line decides its speed.
COMPILERS = ("gcc", "clang-22")


@dataclass(frozen=True)
class Group:
    name: str
    peer: str  # The source that it is timed beside, with Loopweave's pragmas ignored.
    element: str
    rank: int
    rows: dict[str, tuple[int, ...]]  # The sizes behind each row of the table.
    target: float
    slack: float = 0  # A call that takes at most this many nanoseconds longer meets the target too.
    rounds: int = 2
    libraries: tuple[str, ...] = ("-lm",)


SHORT = {"4 to 1,000": (4, 16, 100, 1000), "10,000 and more": (10_000, 100_000, 1_000_000)}
GROUPS = (
    Group("short", "short", "float", 1, SHORT, 0.95, slack=20, rounds=6),
    Group("algebra", "openblas", "double", 2, {"500": (500,), "1,500": (1500,)}, 0.5, libraries=("-lopenblas", "-lm")),
    Group("windows", "windows", "float", 2, {"100 and 800": (100, 800)}, 0.95, rounds=3),
    Group("steps", "steps", "double", 2, {"60 and 300": (60, 300)}, 1, rounds=4),
    Group("steps", "steps", "double", 2, {"2,500": (2500,)}, 3, rounds=1),
)


@dataclass(frozen=True)
class Programs:
    group: Group
    driver: Path
    ours: Path
    peer: Path

    def run(self, library: Path, kernel: str, sizes: tuple[int, ...], threads: int) -> list[tuple[float, float]]:
        """For each size, the nanoseconds and a sum of the results."""
        has_openmp = library == self.ours or self.group.peer == self.group.name
        settings = environment(threads, Contender("ours", "gcc") if has_openmp else Contender("openblas"))
        command = [str(self.driver), str(library), kernel, str(self.group.rank), *map(str, sizes)]
        lines = subprocess.check_output(command, env=settings, text=True).splitlines()
        return [(float(time), float(total)) for time, total in map(str.split, lines)]

    def compare(self, kernel: str, sizes: tuple[int, ...], threads: int) -> list[tuple[float, float]]:
        """For each size, our nanoseconds and the peer's."""
        best = [(math.inf, math.inf)] * len(sizes)
        for _ in range(self.group.rounds):
            ours, peer = (self.run(library, kernel, sizes, threads) for library in (self.ours, self.peer))
            if not all(math.isclose(one[1], other[1], rel_tol=1e-5) for one, other in zip(ours, peer, strict=True)):
                sys.exit(f"{kernel}: the results differ")
            best = [(min(a, c[0]), min(b, d[0])) for (a, b), c, d in zip(best, ours, peer, strict=True)]
        return best


def build(tool: Path, group: Group, compiler: str, folder: Path) -> Programs:
    folder.mkdir()
    programs, woven = Programs(group, folder / "driver", folder / "ours.so", folder / "peer.so"), folder / "woven.c"
    subprocess.run([tool, PLAIN / f"{group.name}.c", "-o", woven, "--", *FLAGS], check=True)
    shared = [compiler, *FLAGS, ALIGNED, "-fPIC", "-shared"]
    subprocess.run([*shared, woven, "-lm", "-o", programs.ours], check=True)
    subprocess.run([*shared, PLAIN / f"{group.peer}.c", *group.libraries, "-o", programs.peer], check=True)
    driver = [compiler, "-O3", "-march=native", f"-DREAL={group.element}", f"-I{EXAMPLES}", str(PLAIN / "driver.c")]
    subprocess.run([*driver, "-o", programs.driver], check=True)
    return programs


def print_row(group: Group, row: str, builds: dict[str, Programs], only: list[str]) -> None:
    """Each time that misses the target goes to standard error."""
    kernels = re.findall(r"^void (\w+)\(", (PLAIN / f"{group.name}.c").read_text(encoding="utf-8"), re.MULTILINE)
    sizes, ratios, missed = group.rows[row], [], 0
    for kernel in (each for each in kernels if not only or each in only):
        for compiler, programs in builds.items():
            for threads in sorted({1, len(os.sched_getaffinity(0))}):
                for size, (ours, peer) in zip(sizes, programs.compare(kernel, sizes, threads), strict=True):
                    ratios.append(peer / ours)
                    if ratios[-1] < group.target and not 0 < ours - peer <= group.slack:
                        missed += 1
                        where = f"{kernel} {size}, {compiler}, {threads} threads"
                        print(f"{where}: {ours:.0f} ns, {ratios[-1]:.2f}x", file=sys.stderr)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        spread, share = f"{min(ratios):.2f} to {max(ratios):.2f}", f"{len(ratios) - missed} of {len(ratios)}"
        print(f"| {group.name} | {row} | {group.target}x | {mean:.2f}x | {spread} | {share} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True, help="the loopweave program")
    parser.add_argument("--group", choices=sorted({group.name for group in GROUPS}), help="only this file")
    parser.add_argument("kernels", nargs="*", help="only these")
    options = parser.parse_args()
    print("| Loops | Sizes | Target | Mean | Range | Times that meet it |\n|---|---|---|---|---|---|")
    for group in (each for each in GROUPS if options.group in (None, each.name)):
        with tempfile.TemporaryDirectory() as folder:
            builds = {each: build(options.tool.resolve(), group, each, Path(folder, each)) for each in COMPILERS}
            for row in group.rows:
                print_row(group, row, builds, options.kernels)


if __name__ == "__main__":
    main()
