"""Takes a file's worth of kernels through the tool and the compilers, and says what became of each.

Each program gets many kernels at once. Where it fails, the kernels that its messages name are taken out and it runs
again; where they name none, it runs on each half.
"""

from __future__ import annotations

import re
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from builds import TIMED_OUT, Build, Workshop, language_flags
from kernels import Kernel
from program import HERE, Program, includes, suffix

LINES_PER_KERNEL = 10000
SECONDS_PER_RUN = 60
LOCATION = r"kernels\.c(?:pp)?:(\d+):\d+: "
INTERNAL = re.compile("isl cannot|fault in loopweave")
SECTION = re.compile(r"^// kernel (\d+)\n.*?^// end\n", re.M | re.S)


@dataclass
class Outcome:
    refusal: str = ""
    fault: str = ""  # Its kind.
    detail: str = ""
    build: str = ""  # The one that shows the fault.
    warning: str = ""  # One that the original does not draw.
    calls: int = 0
    fallbacks: int = 0

    def is_open(self) -> bool:
        return not self.refusal and not self.fault


def messages(text: str, level: str) -> list[tuple[int, str]]:
    """The kernel and the text of each diagnostic."""
    return [(int(line) // LINES_PER_KERNEL - 1, said) for line, said in re.findall(f"{LOCATION}{level}(.*)", text)]


def warning_flag(message: str) -> str:
    return message.rpartition("[")[2].rstrip("]")


def only(text: str, indices: Sequence[int]) -> str:
    return SECTION.sub(lambda section: section[0] if int(section[1]) in indices else "", text)


class Batch:
    """The kernels must be of one language."""

    def __init__(
        self, workshop: Workshop, tool: Path, patience: int, builds: Sequence[Build], kernels: Sequence[Kernel]
    ) -> None:
        self.workshop, self.tool, self.patience, self.builds = workshop, tool, patience, builds
        self.cxx = kernels[0].cxx
        self.programs = [Program(kernel, index) for index, kernel in enumerate(kernels)]
        self.outcomes = [Outcome() for _ in kernels]
        self.input = workshop.folder / f"kernels{suffix(kernels[0])}"
        self.output = workshop.folder / f"rewritten-{self.input.name}"
        self.rewritten = ""

    def settle(self) -> list[Outcome]:
        # One refusal makes the tool start again, which is worth it only where the C++ library is parsed less often.
        everyone = range(len(self.programs))
        together = [index for index in everyone if self.cxx and self.programs[index].includes]
        for group in (together, *([index] for index in everyone if index not in together)):
            self.persist(self.rewrite, group)
        for build in self.builds:
            self.persist(partial(self.test, build), everyone)
        for outcome in self.outcomes:
            if outcome.warning and outcome.is_open():
                outcome.fault, outcome.detail = f"the output warns [{warning_flag(outcome.warning)}]", outcome.warning
        return self.outcomes

    def persist(self, attempt: Callable[[list[int]], bool], indices: Sequence[int]) -> None:
        """`attempt` returns whether it has dealt with all the kernels. If it fails on just one, it must blame that."""
        while remaining := [index for index in indices if self.outcomes[index].is_open()]:
            if attempt(remaining):
                return
            if all(self.outcomes[index].is_open() for index in remaining):
                self.persist(attempt, remaining[: len(remaining) // 2])
                indices = remaining[len(remaining) // 2 :]

    def blame(self, index: int, fault: str, detail: str, build: Build | None = None) -> None:
        outcome = self.outcomes[index]
        if not outcome.fault:
            outcome.refusal, outcome.detail, outcome.build = "", detail, build.name if build else ""
            outcome.fault = f"{fault} ({build.name})" if build else fault

    def write_input(self, indices: Sequence[int]) -> None:
        """A line's number tells its kernel, also in the output."""
        sections = (
            f"// kernel {i}\n#line {(i + 1) * LINES_PER_KERNEL}\n{each.code}\n{each.entry}\n// end\n"
            for i, each in enumerate(self.programs)
            if i in indices
        )
        self.input.write_text(f'{includes(self.programs[i] for i in indices)}#include "kernels.h"\n{"".join(sections)}')

    def rewrite(self, indices: list[int]) -> bool:
        self.write_input(indices)
        flags = [*language_flags(self.cxx), f"-I{HERE}", "-ferror-limit=0"]
        command: list[str | Path] = [self.tool, self.input, "-o", self.output, "--fallback=report", "--", *flags]
        status, errors = self.workshop.run("tool", command, self.patience + len(indices) - 1)
        internal = [each for each in messages(errors, "(?:error|warning): ") if INTERNAL.search(each[1])]
        for index, message in messages(errors, "error: "):
            if index in indices and self.outcomes[index].is_open():
                self.outcomes[index].refusal = message
        for index, message in internal:
            if index in indices:
                self.blame(index, "internal error", message)
        if len(INTERNAL.findall(errors)) > len(internal) and not any(index in indices for index, _ in internal):
            return self.blame_alone(indices, "internal error", errors)
        if status == 0:
            self.rewritten += self.output.read_text()
            return True
        if status == TIMED_OUT:
            return self.blame_alone(indices, "the tool is slow", f"no answer in {self.patience} s")
        if crash := re.search(f"{LOCATION}Loopweave was working", errors):  # This line's number ignores `#line`.
            above = "\n".join(self.input.read_text().splitlines()[: int(crash[1])])
            for index in re.findall(r"^// kernel (\d+)$", above, re.M)[-1:]:
                self.blame(int(index), "the tool crashes", crash[0])
        return self.blame_alone(indices, "the tool crashes", errors)

    def blame_alone(self, indices: list[int], fault: str, errors: str, build: Build | None = None) -> bool:
        """A failure that names no kernel is that of the only one there is. Returns False, for an attempt to return."""
        if len(indices) == 1 and self.outcomes[indices[0]].is_open():
            self.blame(indices[0], fault, errors[-2000:], build)
        return False

    def compiles(self, what: str, build: Build, indices: list[int], result: tuple[int, str]) -> bool:
        status, errors = result
        if status == 0:
            return True
        for index, message in messages(errors, "(?:fatal )?error: "):
            if index in indices:
                self.blame(index, f"the {what} does not compile", message, build)
        return self.blame_alone(indices, f"the {what} does not compile", errors, build)

    def test(self, build: Build, indices: list[int]) -> bool:
        self.write_input(indices)
        self.output.write_text(only(self.rewritten, indices))
        after = self.workshop.compile(f"output ({build.name})", build, build.flags, self.output)
        if not self.compiles("output", build, indices, after):
            return False
        before = self.workshop.compile("original", build, build.reference, self.input)
        if not self.compiles("original", build, indices, before):
            return False
        waiting = list(indices)
        self.persist(lambda some: self.execute(build, some, waiting), indices)
        self.compare_warnings(build, before[1], after[1])
        return True

    def compare_warnings(self, build: Build, before: str, after: str) -> None:
        def unexpected() -> dict[int, str]:
            expected = {(index, warning_flag(message)) for index, message in messages(before, "warning: ")}
            return {
                index: message
                for index, message in messages(after, "warning: ")
                # Warnings about uninitialized memory follow the optimizer's guesses, and the runs settle those.
                if index >= 0 and "maybe-uninit" not in message and (index, warning_flag(message)) not in expected
            }

        if unexpected() and build.flags != build.reference:  # The original may draw them too when it is optimized.
            self.write_input(sorted(unexpected()))
            before += self.workshop.compile("original", build, build.flags, self.input)[1]
        for index, message in unexpected().items():
            self.outcomes[index].warning, self.outcomes[index].build = message, build.name

    def execute(self, build: Build, indices: list[int], waiting: list[int]) -> bool:
        """Runs those of the kernels that are still `waiting` for a run that ends well."""
        indices = [index for index in indices if index in waiting]
        libraries = [each.with_suffix(".so") for each in (self.input, self.output)]
        command: list[str | Path] = [self.workshop.driver(build), *libraries, *map(str, indices)]
        status, errors = self.workshop.run("runs", command, SECONDS_PER_RUN)
        logs = re.split(r"^kernel \w+\n", errors, flags=re.M)[1:]
        for position, (index, log) in enumerate(zip(indices, logs, strict=False)):
            calls = re.split(r"^call ", log, flags=re.M)[1:]
            outcome, last = self.outcomes[index], calls[-1] if calls else log
            outcome.calls, outcome.fallbacks = len(calls), sum(call.count("\n") > 2 for call in calls)
            detail = "\n".join([line for line in last.splitlines() if line != "rewritten"][:8])
            if position == len(logs) - 1:
                what = "original" if calls and "\nrewritten\n" not in last else "output"
                how = "hangs" if status in (TIMED_OUT, -signal.SIGALRM) else "fails"
                self.blame(index, f"the {what} {how}", f"{detail}\nexit status {status}", build)
                del waiting[: waiting.index(index)]
            elif " differs\n" in last:
                self.blame(index, "the output differs", detail, build)
        # Leaks are reported at the exit.
        return status == 0 or self.blame_alone(indices, "the output fails", logs[-1] if logs else errors, build)
