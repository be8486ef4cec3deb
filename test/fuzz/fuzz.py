#!/usr/bin/env python3
"""Rewrites random kernels, dressed as real code, under random schedules, and runs each beside its original.

Exits with 1 if any differs, crashes, hangs or draws a new warning, or if so few schedules were accepted or so few calls
took the new loops that the run proves little. A kernel's seed alone brings it back: --seed SEED --kernels 1.
An interrupt ends the run with the totals so far.
"""

from __future__ import annotations

import argparse
import os
import secrets
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from multiprocessing import Pool
from pathlib import Path
from queue import SimpleQueue

from builds import BUILDS
from tally import Tally
from worker import KERNELS_PER_FILE, Findings, Worker, kernels_of, save

SECONDS_BETWEEN_TOTALS = 60
worker: Worker  # One in each process of the pool.


def files(options: argparse.Namespace) -> Iterator[range]:
    first, deadline = options.seed, time.monotonic() + options.seconds
    last = sys.maxsize if options.kernels is None else first + options.kernels
    while first < last and (options.kernels is not None or time.monotonic() < deadline):
        end = min(first + KERNELS_PER_FILE - first % KERNELS_PER_FILE, last)
        yield range(first, end)
        first = end


def start_worker(options: argparse.Namespace, folder: str) -> None:
    """It leads a process group, which the terminal's interrupt does not reach, and which ends with it."""
    global worker
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(os.getpid(), signal.SIGKILL))
    worker = Worker(options, Path(tempfile.mkdtemp(dir=folder)))


def work(seeds: range) -> Findings:
    return worker.work(seeds)


def examine(options: argparse.Namespace, folder: str) -> Iterator[Findings]:
    """A file is handed out only when a process is free, so that the deadline holds."""
    done: SimpleQueue[Findings | BaseException] = SimpleQueue()
    waiting, busy = files(options), 0
    with Pool(options.jobs, start_worker, (options, folder)) as pool:
        while True:
            for seeds in islice(waiting, options.jobs - busy):
                pool.apply_async(work, (seeds,), callback=done.put, error_callback=done.put)
                busy += 1
            if not busy:
                break
            result, busy = done.get(), busy - 1
            if isinstance(result, BaseException):
                raise result
            yield result
        pool.close()
        pool.join()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tool", type=Path, help="the loopweave program")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--seconds", type=float, default=60, help="start no new file after this long (default: 60)")
    length.add_argument("--kernels", type=int, help="try this many seeds")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="the first seed (default: random)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: one for each core")
    parser.add_argument("--plain", action="store_true", help="bare loop nests, without the dress")
    parser.add_argument(
        "--builds", nargs="+", choices=BUILDS, default=["clang", "address", "gcc"],
        help=f"they take turns, {KERNELS_PER_FILE} seeds each. clang: -O3; gcc: -O2; address: Clang with ASan and "
        "UBSan; thread: with ThreadSanitizer; device: offloaded to memory of its own (default: clang address gcc)",
    )  # fmt: skip
    parser.add_argument("--every-build", action="store_true", help="run each kernel under all of the builds")
    parser.add_argument("--skip", nargs="+", default=[], metavar="DIRECTIVE", help="leave out kernels that use these")
    parser.add_argument("--only", default="", metavar="WORD", help="leave out kernels with no such word in a directive")
    parser.add_argument("--shrink", type=int, default=20, metavar="ROUNDS", help="for each fault (default: 20)")
    parser.add_argument("--patience", type=int, default=20, metavar="SECONDS", help="for each kernel (default: 20)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each failing kernel there, as a program")
    parser.add_argument("--write", type=Path, metavar="DIR", help="only write each kernel there, as a program")
    parser.add_argument("--reasons", action="store_true", help="list the kinds of refusals")
    options = parser.parse_args()
    if options.write and options.kernels is None:
        parser.error("--write needs --kernels")
    if not options.write and not options.tool:
        parser.error("--tool is required")
    return options


def main() -> int:
    options = parse_options()
    print(f"first seed {options.seed}", flush=True)
    if options.write:
        for seeds in files(options):
            for kernel in kernels_of(seeds, options):
                save(options.write, kernel, f"seed {kernel.seed}", BUILDS[options.builds[0]])
        return 0
    tally, shown = Tally(), time.monotonic()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            for findings in examine(options, folder):
                for seed, outcome in findings.outcomes.items():
                    tally.add(seed, outcome)
                tally.charge(findings.seconds)
                for report in findings.reports:
                    print(report, flush=True)
                if time.monotonic() > shown + SECONDS_BETWEEN_TOTALS:
                    print(f"so far: {tally.summary()}", flush=True)
                    shown = time.monotonic()
        except KeyboardInterrupt:
            print("interrupted")
    return 0 if tally.report(options.reasons) else 1


if __name__ == "__main__":
    sys.exit(main())
