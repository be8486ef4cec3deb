"""Takes a file's worth of kernels through the tool and the compilers, and says what became of each."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kernels import Kernel, kernel_at, source

HERE = Path(__file__).resolve().parent
TIMED_OUT = 124
SECONDS_PER_KERNEL = 20
WARNINGS = ("-Wall", "-Wextra", "-Wno-unused-parameter")
ENVIRONMENT = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive", "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}


@dataclass(frozen=True)
class Build:
    name: str
    c: str
    cxx: str
    flags: tuple[str, ...]


ADDRESS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
BUILDS = {
    build.name: build
    for build in (
        Build("address", "clang-22", "clang++-22", ("-O0", "-fopenmp", *ADDRESS)),
        Build("gcc", "gcc", "g++", ("-O2", "-fopenmp", "-foffload=disable")),
        Build("thread", "clang-22", "clang++-22", ("-O0", "-fopenmp", "-fsanitize=thread")),
        Build("device", "clang-22", "clang++-22", ("-O1", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu")),
    )
}


@dataclass
class Outcome:
    refusal: str = ""
    fault: str = ""  # Its kind.
    detail: str = ""
    warning: str = ""  # One that the original does not draw.
    calls: int = 0
    fallbacks: int = 0

    def is_open(self) -> bool:
        return not self.refusal and not self.fault


def run(command: Sequence[str | Path], seconds: int = 600) -> tuple[int, str]:
    """The exit status and standard error. The limit is on processor time, so a busy machine does not trip it."""
    limited = ["prlimit", f"--cpu={seconds}:{seconds + 2}", "--core=0", *command]
    before = sum(os.times()[2:4])
    try:
        done = subprocess.run(
            limited,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=20 * seconds,
            env=os.environ | ENVIRONMENT,
        )
    except subprocess.TimeoutExpired:
        return TIMED_OUT, f"no answer in {20 * seconds} s"
    ran_out = done.returncode != 0 and sum(os.times()[2:4]) - before >= seconds - 1
    return TIMED_OUT if ran_out else done.returncode, done.stderr


def messages(text: str, level: str) -> list[tuple[int, str]]:
    """The kernel and the text of each diagnostic."""
    found = re.findall(rf"kernels\.c(?:pp)?:(\d+):\d+: {level}(.*)", text)
    return [(kernel_at(int(line)), message) for line, message in found]


def warning_flag(message: str) -> str:
    return message.rpartition("[")[2]


class Harness:
    def __init__(self, tool: Path, folder: Path, builds: Sequence[Build]) -> None:
        self.tool, self.folder, self.builds = tool, folder, builds
        for build in builds:
            self.require([build.c, *build.flags, "-c", HERE / "driver.c", "-o", folder / f"driver-{build.name}.o"])

    @staticmethod
    def require(command: Sequence[str | Path]) -> str:
        status, errors = run(command)
        if status != 0:
            raise RuntimeError(f"{' '.join(map(str, command))}\n{errors}")
        return errors

    def examine(self, kernels: Sequence[Kernel], cxx: bool) -> list[Outcome]:
        outcomes = [Outcome() for _ in kernels]
        Batch(self, cxx, list(zip(kernels, outcomes, strict=True))).settle()
        for outcome in outcomes:
            if outcome.warning and outcome.is_open():
                outcome.fault, outcome.detail = f"the output warns [{warning_flag(outcome.warning)}", outcome.warning
        return outcomes


class Batch:
    """Each step returns whether it went through. If not, it has closed the outcome of at least one kernel."""

    def __init__(self, harness: Harness, cxx: bool, entries: list[tuple[Kernel, Outcome]]) -> None:
        self.harness, self.cxx, self.entries = harness, cxx, entries
        self.folder = harness.folder
        self.input = self.folder / ("kernels.cpp" if cxx else "kernels.c")
        self.output = self.folder / f"rewritten-{self.input.name}"
        self.flags = ["-std=c++17" if cxx else "-std=c11", f"-I{HERE}", "-ffp-contract=off"]

    def settle(self) -> None:
        steps = [lambda: self.call_tool("check"), self.rewrite_and_run]
        for step in steps:
            while self.write() and not step():
                pass

    def write(self) -> bool:
        self.entries = [entry for entry in self.entries if entry[1].is_open()]
        self.input.write_text(source([kernel for kernel, _ in self.entries], self.cxx))
        return bool(self.entries)

    def blame(self, fault: str, culprits: Sequence[tuple[int, str]], text: str) -> bool:
        known = [(index, detail) for index, detail in culprits if 0 <= index < len(self.entries)]
        if len(self.entries) == 1:
            known = known or [(0, text[-2000:])]
        for index, detail in reversed(known):
            self.entries[index][1].fault, self.entries[index][1].detail = fault, detail
        if not known:  # Nothing points at a kernel, so each half is tried alone.
            half = len(self.entries) // 2
            for part in (self.entries[:half], self.entries[half:]):
                Batch(self.harness, self.cxx, part).settle()
            self.entries = []
        return False

    def call_tool(self, *arguments: str | Path) -> bool:
        command = [self.harness.tool, *arguments, self.input, "--fallback=report", "--", *self.flags, "-ferror-limit=0"]
        status, errors = run([*command, "-DKERNELS=rewritten"], SECONDS_PER_KERNEL + len(self.entries))
        working_on = [index for index, _ in messages(errors, "Loopweave was working")]
        if status == TIMED_OUT and working_on and len(self.entries) > 1:  # The others may have used up the time.
            Batch(self.harness, self.cxx, [self.entries.pop(working_on[0])]).settle()
            return False
        if status == TIMED_OUT:
            return self.blame("the tool hangs", [], f"no answer in {SECONDS_PER_KERNEL} s")
        refusals = messages(errors, "error: ") if status == 1 else []
        for index, message in refusals:
            outcome = self.entries[index][1]
            if re.search("isl cannot|fault in loopweave", message):
                outcome.fault, outcome.detail = "internal error", message
            else:
                outcome.refusal = message
        if status != 0 and not refusals:
            return self.blame("the tool crashes", [(index, errors[-2000:]) for index in working_on], errors)
        return status == 0 or arguments[0] == "check"

    def rewrite_and_run(self) -> bool:
        if not self.call_tool("-o", self.output):
            return False
        original = self.folder / "original.o"
        compiler = "g++" if self.cxx else "gcc"
        self.harness.require([compiler, *self.flags, "-w", "-DKERNELS=original", "-c", self.input, "-o", original])
        if not all(self.compile(build, original) for build in self.harness.builds):
            return False
        for index, (kernel, outcome) in enumerate(self.entries):
            for build in self.harness.builds:
                if outcome.is_open():
                    self.execute(build, index, kernel, outcome)
        return True

    def compile(self, build: Build, original: Path) -> bool:
        command = [build.cxx if self.cxx else build.c, *self.flags, *build.flags, *WARNINGS, "-DKERNELS=rewritten"]
        objects = [original, self.folder / f"driver-{build.name}.o"]
        status, errors = run([*command, self.output, *objects, "-o", self.folder / build.name])
        if status != 0:
            return self.blame(f"the output does not compile ({build.name})", messages(errors, "error: "), errors)
        # Warnings about uninitialized memory follow the optimizer's guesses, and the runs settle those.
        warnings = [
            each for each in messages(errors, "warning: ") if not re.search("maybe-uninit|pass-failed", each[1])
        ]
        if warnings:
            before = messages(self.harness.require([*command, "-c", self.input, "-o", os.devnull]), "warning: ")
            expected = {(index, warning_flag(message)) for index, message in before}
            for index, message in warnings:
                if (index, warning_flag(message)) not in expected and 0 <= index < len(self.entries):
                    self.entries[index][1].warning = message
        return True

    def execute(self, build: Build, index: int, kernel: Kernel, outcome: Outcome) -> None:
        status, errors = run([self.folder / build.name, str(index), str(kernel.seed)], SECONDS_PER_KERNEL)
        calls = re.split(r"^call ", errors, flags=re.M)[1:]
        outcome.calls, outcome.fallbacks = len(calls), sum(call.count("\n") > 1 for call in calls)
        if status == 0:
            return
        kind = "hangs" if status == TIMED_OUT else "differs" if " differs\n" in errors else "fails"
        outcome.fault = f"the output {kind} ({build.name})"
        outcome.detail = "\n".join((calls[-1] if calls else errors).splitlines()[:8])
