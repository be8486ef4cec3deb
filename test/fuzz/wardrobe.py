"""Chooses a kernel's dress, and collects the declarations that it needs.

A choice depends only on the seed and on the name of its site, so the others stay when the shrinker removes one. Dress
need not keep a kernel's values, since the reference wears it too. It only has to keep the behaviour defined.
"""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b
from typing import Literal, TypeVar

from kernels import Kernel

T = TypeVar("T")
# "early" comes before the helpers, "late" between them and the kernel, "local" at the start of the kernel's body.
Place = Literal["include", "early", "helpers", "late", "local"]
FAMILIES_WORN = 0.7  # A kernel that lacks some families has the others in combinations that would otherwise be rare.


class Wardrobe:
    """In all text, `$` stands for a suffix that keeps the names of one kernel apart from the others in its file."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.cxx = kernel, kernel.cxx
        self.worn: dict[str, None] = {}
        self.declared: dict[tuple[Place, tuple[str, ...]], None] = {}
        self.names = 0

    def draw(self, key: str) -> float:
        return int.from_bytes(blake2b(f"{self.kernel.seed} {key}".encode(), digest_size=4).digest()) / 2**32

    def wears(self, family: str, site: str, share: float) -> bool:
        piece = f"{family} {site}"
        if not self.kernel.dressed or self.kernel.shed & {family, piece}:
            return False
        if self.draw(family) >= FAMILIES_WORN or self.draw(piece) >= share:
            return False
        self.worn[piece] = None
        return True

    def vary(self, site: str, options: Sequence[T]) -> T:
        """A detail of a piece that is worn."""
        return options[int(self.draw(f"variant {site}") * len(options))]

    def pick(self, family: str, site: str, share: float, anywhere: str, cxx_only: str = "") -> str:
        """One of the words, or "". A word that is given twice is twice as likely."""
        options = f"{anywhere} {cxx_only if self.cxx else ''}".split()
        return self.vary(f"{family} {site}", options) if options and self.wears(family, site, share) else ""

    def shuffled(self, site: str, items: Sequence[str]) -> list[str]:
        return sorted(items, key=lambda item: self.draw(f"order {site} {item}"))

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def declare(self, place: Place, *lines: str) -> None:
        """Once, however often it is asked for."""
        self.declared[place, lines] = None

    def include(self, header: str) -> None:
        self.declare("include", f"#include <{header}>")

    def lines(self, place: Place) -> list[str]:
        return [line for where, lines in self.declared if where == place for line in lines]
