#!/usr/bin/env python3
"""Rewrites random kernels under random schedules, and runs each beside its original.

Exits with 1 if any differs, crashes, hangs or draws a new warning, or if so few schedules were accepted or so few calls
took the new loops that the run proves little. A kernel's seed alone brings it back: --seed SEED --kernels 1.
"""

from __future__ import annotations

import argparse
import re
import secrets
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import BUILDS, Harness, Outcome
from kernels import Kernel, Printer, source, table
from schedules import generate
from shrink import shrink

KERNELS_PER_FILE = 25
ENOUGH_TO_JUDGE = 20


@dataclass
class Tally:
    kernels: int = 0
    accepted: int = 0
    calls: int = 0
    fallbacks: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)

    def add(self, outcome: Outcome) -> None:
        self.kernels += 1
        self.calls += outcome.calls
        self.fallbacks += outcome.fallbacks
        if outcome.refusal:
            self.refusals[re.sub(r"\(.*?\)|'.*?'|\w*(\[.*?\])+|\w*\d+", "_", outcome.refusal)[:100]] += 1
        else:
            self.accepted += 1
        if outcome.fault:
            self.faults[outcome.fault] += 1

    def report(self, reasons: bool) -> bool:
        """Prints the totals, and returns whether the run passes."""
        accepted, fast = self.accepted / max(self.kernels, 1), 1 - self.fallbacks / max(self.calls, 1)
        for reason, count in self.refusals.most_common(30 if reasons else 0):
            print(f"{count:6} refused: {reason}")
        for fault, count in self.faults.most_common():
            print(f"{count:6} faults: {fault}")
        print(
            f"{self.kernels} kernels, {accepted:.0%} accepted; {self.calls} calls, {fast:.0%} took the new loops; "
            f"{self.faults.total()} faults"
        )
        proves_little = self.kernels >= ENOUGH_TO_JUDGE and min(accepted, fast) <= 0.5
        if proves_little:
            print("error: both shares must be over half")
        return not self.faults and not proves_little


def is_cxx(seed: int) -> bool:
    """Runs of seeds share a language, so that they can share a file."""
    return seed // KERNELS_PER_FILE % 3 == 0


def files(first: int, count: int | None, skipped: Sequence[str]) -> Iterator[list[Kernel]]:
    while count is None or count > 0:
        end = first + min(KERNELS_PER_FILE - first % KERNELS_PER_FILE, KERNELS_PER_FILE if count is None else count)
        kernels = [generate(seed) for seed in range(first, end)]
        yield [k for k in kernels if not any(each.startswith(tuple(skipped)) for each in k.all_directives())]
        first, count = end, None if count is None else count - (end - first)


def show_fault(harness: Harness, kernel: Kernel, outcome: Outcome, options: argparse.Namespace) -> None:
    cxx = is_cxx(kernel.seed)
    details = {kernel: outcome.detail}

    def first_failing(candidates: Sequence[Kernel]) -> Kernel | None:
        for candidate, result in zip(candidates, harness.examine(candidates, cxx), strict=True):
            if result.fault == outcome.fault:
                details[candidate] = result.detail
                return candidate
        return None

    kernel = shrink(kernel, first_failing, options.shrink)
    print(
        f"\nseed {kernel.seed}: {outcome.fault}\n{details[kernel]}", *Printer(kernel, cxx).body(), sep="\n", flush=True
    )
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
        (options.keep / f"{kernel.seed}.{'cpp' if cxx else 'c'}").write_text(
            source(kernel, 0, cxx) + table({0: kernel})
        )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tool", type=Path, required=True, help="the loopweave program")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--seconds", type=float, default=60, help="start no new file after this long (default: 60)")
    length.add_argument("--kernels", type=int, help="try this many seeds")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="the first seed (default: random)")
    parser.add_argument(
        "--builds", nargs="+", choices=BUILDS, default=["address", "gcc"],
        help="gcc, clang: optimized; address: Clang with ASan and UBSan; thread: with ThreadSanitizer; "
        "device: offloaded to memory of its own",
    )  # fmt: skip
    parser.add_argument("--skip", nargs="+", default=[], metavar="DIRECTIVE", help="leave out kernels that use these")
    parser.add_argument("--shrink", type=int, default=20, metavar="ROUNDS", help="for each fault (default: 20)")
    parser.add_argument("--patience", type=int, default=20, metavar="SECONDS", help="for each kernel (default: 20)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each failing kernel there")
    parser.add_argument("--reasons", action="store_true", help="list the most common refusals")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    deadline = time.monotonic() + options.seconds
    tally = Tally()
    print(f"first seed {options.seed}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(
            options.tool.resolve(), Path(folder), [BUILDS[name] for name in options.builds], options.patience
        )
        for kernels in files(options.seed, options.kernels, options.skip):
            outcomes = harness.examine(kernels, is_cxx(kernels[0].seed)) if kernels else []
            for kernel, outcome in zip(kernels, outcomes, strict=True):
                tally.add(outcome)
                if outcome.fault:
                    show_fault(harness, kernel, outcome, options)
            if options.kernels is None and time.monotonic() > deadline:
                break
    return 0 if tally.report(options.reasons) else 1


if __name__ == "__main__":
    sys.exit(main())
