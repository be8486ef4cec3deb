"""Takes a file's worth of kernels through the tool and the compilers, and says what became of each."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kernels import Kernel, kernel_at, source, table

HERE = Path(__file__).resolve().parent
TIMED_OUT = 124
SECONDS_PER_RUN = 20
WARNINGS = ("-Wall", "-Wextra", "-Wno-unused-parameter")
ENVIRONMENT = {
    "OMP_NUM_THREADS": "3",
    "OMP_WAIT_POLICY": "passive",
    "TSAN_OPTIONS": "ignore_noninstrumented_modules=1 halt_on_error=1",
}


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
        # GCC 12's vectorizer of straight-line code drops roundings to float; see docs/safety.md.
        Build("gcc", "gcc", "g++", ("-O2", "-fno-tree-slp-vectorize", "-fopenmp", "-foffload=disable")),
        # With AVX-512, Clang 22 miscompiles some of the original loops; see docs/safety.md.
        Build("clang", "clang-22", "clang++-22", ("-O2", "-march=native", "-mno-avx512f", "-fopenmp")),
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
    def __init__(self, tool: Path, folder: Path, builds: Sequence[Build], patience: int) -> None:
        self.tool, self.folder, self.builds, self.patience = tool, folder, builds, patience
        if BUILDS["thread"] in builds:  # Archer tells ThreadSanitizer how OpenMP synchronizes.
            libraries = subprocess.check_output(["llvm-config-22", "--libdir"], text=True).strip()
            ENVIRONMENT["OMP_TOOL_LIBRARIES"] = f"{libraries}/libarcher.so"
        for build in builds:
            self.require([build.c, *build.flags, "-c", HERE / "driver.c", "-o", folder / f"driver-{build.name}.o"])

    @staticmethod
    def require(command: Sequence[str | Path]) -> str:
        status, errors = run(command)
        if status != 0:
            raise RuntimeError(f"{' '.join(map(str, command))}\n{errors}")
        return errors

    def examine(self, kernels: Sequence[Kernel], cxx: bool) -> list[Outcome]:
        return Batch(self, cxx, kernels).settle()


class Batch:
    """The tool gets one kernel at a time, so that each has a time limit of its own. The compilers get all at once."""

    def __init__(self, harness: Harness, cxx: bool, kernels: Sequence[Kernel]) -> None:
        self.harness, self.cxx, self.kernels = harness, cxx, kernels
        self.outcomes = [Outcome() for _ in kernels]
        self.folder = harness.folder
        self.input = self.folder / ("kernels.cpp" if cxx else "kernels.c")
        self.output = self.folder / f"rewritten-{self.input.name}"
        self.flags = ["-std=c++17" if cxx else "-std=c11", f"-I{HERE}", "-ffp-contract=off"]

    def open_kernels(self) -> dict[int, Kernel]:
        return {index: kernel for index, kernel in enumerate(self.kernels) if self.outcomes[index].is_open()}

    def settle(self) -> list[Outcome]:
        rewritten = [self.rewrite(index) for index in range(len(self.kernels))]
        while (kernels := self.open_kernels()) and not self.build_all(kernels, rewritten):
            pass
        for position, (index, kernel) in enumerate(kernels.items()):
            outcome = self.outcomes[index]
            for build in self.harness.builds:
                if outcome.is_open():
                    self.execute(build, position, kernel, outcome)
            if outcome.warning and outcome.is_open():
                outcome.fault, outcome.detail = f"the output warns [{warning_flag(outcome.warning)}", outcome.warning
        return self.outcomes

    def rewrite(self, index: int) -> str:
        self.input.write_text(source(self.kernels[index], index, self.cxx))
        command: list[str | Path] = [
            self.harness.tool,
            self.input,
            "-o",
            self.output,
            "--fallback=report",
            "--",
            *self.flags,
        ]
        status, errors = run(command, self.harness.patience)
        if status == 0:
            return self.output.read_text()
        outcome = self.outcomes[index]
        refusal = re.search(r": error: (.*)", errors)
        if status == TIMED_OUT:
            outcome.fault, outcome.detail = "the tool is slow", f"no answer in {self.harness.patience} s"
        elif status != 1 or not refusal:
            outcome.fault, outcome.detail = "the tool crashes", errors[-2000:]
        elif re.search("isl cannot|fault in loopweave", refusal[1]):
            outcome.fault, outcome.detail = "internal error", refusal[1]
        else:
            outcome.refusal = refusal[1]
        return ""

    def build_all(self, kernels: dict[int, Kernel], rewritten: Sequence[str]) -> bool:
        """If it fails, it has blamed at least one kernel."""
        self.input.write_text(
            "".join(source(each, index, self.cxx) for index, each in kernels.items()) + table(kernels)
        )
        self.output.write_text("".join(rewritten[index] for index in kernels) + table(kernels))
        original = self.folder / "original.o"
        compiler = "g++" if self.cxx else "gcc"
        self.harness.require([compiler, *self.flags, "-w", "-DKERNELS=original", "-c", self.input, "-o", original])
        return all(self.compile(build, original) for build in self.harness.builds)

    def compile(self, build: Build, original: Path) -> bool:
        command = [build.cxx if self.cxx else build.c, *self.flags, *build.flags, *WARNINGS, "-DKERNELS=rewritten"]
        objects = [original, self.folder / f"driver-{build.name}.o"]
        status, errors = run([*command, self.output, *objects, "-o", self.folder / build.name])
        kernels = self.open_kernels()
        if status != 0:
            culprits = [(index, message) for index, message in messages(errors, "error: ") if index in kernels]
            for index, message in reversed(culprits or [(index, errors[-2000:]) for index in kernels]):
                self.outcomes[index].fault = f"the output does not compile ({build.name})"
                self.outcomes[index].detail = message
            return False
        # Warnings about uninitialized memory follow the optimizer's guesses, and the runs settle those.
        warnings = [each for each in messages(errors, "warning: ") if "maybe-uninit" not in each[1]]
        if warnings:
            before = messages(self.harness.require([*command, "-c", self.input, "-o", os.devnull]), "warning: ")
            expected = {(index, warning_flag(message)) for index, message in before}
            for index, message in warnings:
                if index in kernels and (index, warning_flag(message)) not in expected:
                    self.outcomes[index].warning = message
        return True

    def execute(self, build: Build, index: int, kernel: Kernel, outcome: Outcome) -> None:
        status, errors = run([self.folder / build.name, str(index), str(kernel.seed)], SECONDS_PER_RUN)
        calls = re.split(r"^call ", errors, flags=re.M)[1:]
        outcome.calls, outcome.fallbacks = len(calls), sum(call.count("\n") > 1 for call in calls)
        if status == 0:
            return
        kind = "hangs" if status == TIMED_OUT else "differs" if " differs\n" in errors else "fails"
        outcome.fault = f"the output {kind} ({build.name})"
        outcome.detail = "\n".join((calls[-1] if calls else errors).splitlines()[:8])
