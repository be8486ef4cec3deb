"""The totals of a run."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from harness import Outcome

ENOUGH_TO_JUDGE = 20


@dataclass
class Tally:
    kernels: int = 0
    accepted: int = 0
    calls: int = 0
    fallbacks: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    refusals: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # The seeds of each.
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, seed: int, outcome: Outcome) -> None:
        self.kernels += 1
        self.calls += outcome.calls
        self.fallbacks += outcome.fallbacks
        if outcome.refusal:
            self.refusals[re.sub(r"\(.*?\)|'.*?'|\w*(\[.*?\])+|\w*\d+", "_", outcome.refusal)[:100]].append(seed)
        else:
            self.accepted += 1
        if outcome.fault:
            self.faults[outcome.fault] += 1

    def charge(self, seconds: Mapping[str, float]) -> None:
        for part, spent in seconds.items():
            self.seconds[part] += spent

    def shares(self) -> tuple[float, float]:
        return self.accepted / max(self.kernels, 1), 1 - self.fallbacks / max(self.calls, 1)

    def summary(self) -> str:
        accepted, fast = self.shares()
        return (
            f"{self.kernels} kernels, {accepted:.0%} accepted; {self.calls} calls, {fast:.0%} took the new loops; "
            f"{self.faults.total()} faults"
        )

    def report(self, reasons: bool) -> bool:
        """Prints the totals, and returns whether the run passes."""
        for reason, seeds in sorted(self.refusals.items(), key=lambda each: -len(each[1]))[: None if reasons else 0]:
            print(f"{len(seeds):6} refused: {reason} (seed {seeds[0]})")
        for fault, count in self.faults.most_common():
            print(f"{count:6} faults: {fault}")
        each = {part: 1000 * spent / max(self.kernels, 1) for part, spent in sorted(self.seconds.items())}
        parts = ", ".join(f"{part} {spent:.0f}" for part, spent in each.items())
        print(f"{sum(each.values()):.0f} ms of processor time for each kernel: {parts}")
        print(self.summary())
        proves_little = self.kernels >= ENOUGH_TO_JUDGE and min(self.shares()) <= 0.5
        if proves_little:
            print("error: both shares must be over half")
        return not self.faults and not proves_little
