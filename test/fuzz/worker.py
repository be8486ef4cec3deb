"""What one process does with a run of seeds: generates the kernels, examines them, and shrinks and keeps the faults."""

from __future__ import annotations

import argparse
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from builds import BUILDS, Build, Workshop, language_flags
from harness import Batch, Outcome
from kernels import Kernel
from program import Program, standalone, suffix
from schedules import generate
from shrink import shrink

KERNELS_PER_FILE = 100


def is_cxx(seed: int) -> bool:
    """Runs of seeds share a language, so that they can share a file. The period is prime to any number of builds."""
    return seed // KERNELS_PER_FILE % 7 in (0, 2, 4, 5)


def kernels_of(seeds: range, options: argparse.Namespace) -> list[Kernel]:
    kernels = [generate(seed, is_cxx(seed), dressed=not options.plain) for seed in seeds]
    kernels = [k for k in kernels if options.only in " ".join(k.all_directives())]
    return [k for k in kernels if not any(each.startswith(tuple(options.skip)) for each in k.all_directives())]


def save(folder: Path, kernel: Kernel, remark: str, build: Build) -> None:
    name, out = f"{kernel.seed}{suffix(kernel)}", f"out{suffix(kernel)}"
    compiler, flags = build.compiler(kernel.cxx), " ".join(language_flags(kernel.cxx))
    commands = [
        f"loopweave {name} -o {out} --fallback=report -- {flags}",
        f"{compiler} {flags} {' '.join(build.reference)} -w {name} -lm -o before && ./before > before.txt",
        f"{compiler} {flags} {' '.join(build.flags)} -Wall -Wextra -Wno-unused-parameter {out} -lm -o after",
        "OMP_NUM_THREADS=3 ./after | diff before.txt -",
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(standalone(kernel, "\n".join([remark, "", *commands])))


@dataclass
class Findings:
    outcomes: dict[int, Outcome]  # By seed.
    reports: list[str]
    seconds: dict[str, float]


class Worker:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.workshop = options, Workshop(folder)

    def examine(self, kernels: Sequence[Kernel], builds: Sequence[Build]) -> list[Outcome]:
        options = self.options
        return Batch(self.workshop, options.tool.resolve(), options.patience, builds, kernels).settle()

    def explain(self, kernel: Kernel, outcome: Outcome, build: Build) -> str:
        details = {kernel: outcome.detail}

        def first_failing(candidates: Sequence[Kernel]) -> Kernel | None:
            for candidate, result in zip(candidates, self.examine(candidates, [build]), strict=True):
                if result.fault == outcome.fault:
                    details[candidate] = result.detail
                    return candidate
            return None

        kernel = shrink(kernel, first_failing, self.options.shrink)
        report = f"seed {kernel.seed}: {outcome.fault}\n{details[kernel]}"
        if self.options.keep:
            save(self.options.keep, kernel, report, build)
        return f"\n{report}\n{Program(kernel, 0).code}"

    def work(self, seeds: range) -> Findings:
        start = time.process_time()
        self.workshop.seconds.clear()
        builds = [BUILDS[name] for name in self.options.builds]
        if not self.options.every_build:
            builds = [builds[seeds[0] // KERNELS_PER_FILE % len(builds)]]
        kernels = kernels_of(seeds, self.options)
        outcomes = dict(zip(kernels, self.examine(kernels, builds) if kernels else [], strict=True))
        seconds = {**self.workshop.seconds, "generator": time.process_time() - start}
        self.workshop.seconds.clear()
        reports = [
            self.explain(kernel, outcome, BUILDS.get(outcome.build, builds[0]))
            for kernel, outcome in outcomes.items()
            if outcome.fault
        ]
        seconds["shrinking"] = sum(self.workshop.seconds.values())
        return Findings({kernel.seed: outcome for kernel, outcome in outcomes.items()}, reports, seconds)
