"""Runs the contenders in turn, checks what each computes, and keeps each one's best time."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from build import BenchError, Contender, digest
from catalog import HERE, Kernel

# How long one process repeats its kernel.
SECONDS = {"tiny": 0.01, "cache": 0.02, "ragged": 0.03, "large": 0.07}
# A contender slower than this runs in two rounds only.
SLOW_MILLISECONDS = 400


@dataclass(frozen=True)
class Run:
    hashes: str
    milliseconds: float
    megabytes: float


@dataclass(frozen=True)
class Entry:
    """One contender on one kernel at one size."""

    kernel: Kernel
    size: str
    contender: Contender
    program: Path
    reference: Path  # The original loops, whose results on one thread are the right ones.

    def run(self, threads: int, seconds: float, program: Path | None = None, dump: Path | None = None) -> Run:
        command = [str(program or self.program), *map(str, self.kernel.sizes[self.size])]
        env = environment(threads, self.contender) | {"EXAMPLE_SECONDS": str(seconds)}
        if dump:
            env["EXAMPLE_DUMP"] = str(dump)
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            process = subprocess.Popen(command, stdout=out, stderr=err, env=env)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            err.seek(0)
            if process.returncode != 0:
                raise BenchError(f"exit status {process.returncode}: {err.read().strip()}")
            return Run(out.read(), float(err.read().split()[-2]), usage.ru_maxrss / 1024)


def environment(threads: int, contender: Contender) -> dict[str, str]:
    # An OPENBLAS_CORETYPE left over from elsewhere would hold OpenBLAS to a slower kernel.
    env = {name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS_", "OMP_", "EXAMPLE_"))}
    for name in ("OMP", "OPENBLAS", "HL", "TVM"):
        env[f"{name}_NUM_THREADS"] = str(threads)
    # The other thread pools would inherit the one core to which OpenMP binds the main thread.
    if contender.compiler:
        env["OMP_PROC_BIND"] = "true"
    # Huge pages for everyone. They help the baseline most, since it allocates its temporaries in each call.
    return env | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


class Checker:
    """Compares each new set of hashes with the original's results, once, and remembers those that agreed."""

    def __init__(self, cache: Path) -> None:
        self.agreed = cache / "agreed"
        self.agreed.mkdir(exist_ok=True)
        self.expected, self.actual = cache / "expected.bin", cache / "actual.bin"
        self.expected_for = ""

    def check(self, entry: Entry, threads: int, hashes: str) -> None:
        problem = digest(str(entry.reference), str(entry.kernel.sizes[entry.size]))
        if (self.agreed / digest(problem, hashes)).exists():
            return
        if self.expected_for != problem:
            self.expected_for = ""
            (self.agreed / digest(problem, entry.run(1, 0, entry.reference, self.expected).hashes)).touch()
            self.expected_for = problem
        if (self.agreed / digest(problem, hashes)).exists():
            return
        if entry.run(threads, 0, dump=self.actual).hashes != hashes:
            raise BenchError("wrong result: two runs differ")
        command = [sys.executable, str(HERE / "compare.py"), entry.kernel.element, str(self.expected), str(self.actual)]
        compared = subprocess.run(command, capture_output=True, text=True, check=False)
        if compared.returncode != 0:
            raise BenchError(f"wrong result: {compared.stderr.strip()}")
        (self.agreed / digest(problem, hashes)).touch()

    def clean_up(self) -> None:
        self.expected.unlink(missing_ok=True)
        self.actual.unlink(missing_ok=True)


class Results:
    """The best run of each contender, and why some have none."""

    def __init__(self) -> None:
        self.best: dict[tuple[str, str, int, str], Run] = {}
        self.failures: dict[tuple[str, str], str] = {}

    def fail(self, kernel: Kernel, contender: Contender, error: BenchError) -> None:
        if (kernel.name, str(contender)) not in self.failures:
            print(f"{kernel.name}, {contender}: {error}", file=sys.stderr)
        self.failures[kernel.name, str(contender)] = str(error)

    def add(self, entry: Entry, threads: int, run: Run) -> None:
        key = (entry.kernel.name, entry.size, threads, str(entry.contender))
        if key not in self.best or run.milliseconds < self.best[key].milliseconds:
            self.best[key] = run

    def get(self, kernel: str, size: str, threads: int, contender: str) -> Run | None:
        return None if (kernel, contender) in self.failures else self.best.get((kernel, size, threads, contender))


def measure(entries: list[Entry], thread_counts: list[int], rounds: int, cache: Path, results: Results) -> None:
    """Each round goes through everything, so that a slow moment of the machine spoils one sample of a contender."""
    checker = Checker(cache)
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr)
        for entry in entries:
            for threads in thread_counts:
                before = results.get(entry.kernel.name, entry.size, threads, str(entry.contender))
                if number >= 2 and before and before.milliseconds > SLOW_MILLISECONDS:
                    continue
                try:
                    run = entry.run(threads, SECONDS[entry.size])
                    checker.check(entry, threads, run.hashes)
                    results.add(entry, threads, run)
                except BenchError as error:
                    results.fail(entry.kernel, entry.contender, error)
    checker.clean_up()
