"""Small pieces of C text."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

WORD = re.compile(r"[\w$]+")


def indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def braced(head: str, body: Sequence[str], tail: str = "") -> list[str]:
    return [f"{head} {{".lstrip(), *indented(body), "}" + tail]


def words(lines: Sequence[str]) -> set[str]:
    return set(WORD.findall("\n".join(lines)))


def renamed(lines: Sequence[str], names: Mapping[str, str]) -> list[str]:
    return [WORD.sub(lambda word: names.get(word[0], word[0]), line) for line in lines]
