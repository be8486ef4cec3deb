"""Pastes the lines that `auto` chose over it, and checks that they give the same output."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def explain(source: Path, headers: Path) -> list[Any]:
    command = ["loopweave", "explain", "--format=json", str(source), "--", f"-I{headers}"]
    regions: list[Any] = json.loads(subprocess.check_output(command))["regions"]
    return regions


def rewritten(source: Path, headers: Path) -> list[str]:
    """Without the lines that only say where the code came from."""
    text = subprocess.check_output(["loopweave", str(source), "--", f"-I{headers}"], text=True)
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#line")]


def check(source: Path, copy: Path) -> None:
    chosen = explain(source, source.parent)
    lines = source.read_text().replace("#pragma weave auto", "").splitlines()
    pasted = [pragma for region in chosen for pragma in region["pragmas"]]
    assert pasted, source
    for pragma in reversed(pasted):
        index = pragma["location"]["line"] - 1
        lines[index] = pragma["text"] + "\n" + lines[index]
    copy.write_text("\n".join(lines) + "\n")
    assert rewritten(source, source.parent) == rewritten(copy, source.parent), source


for name in sys.argv[2:]:
    check(Path(name), Path(sys.argv[1] + Path(name).suffix))
