"""Pastes the lines that `auto` chose over it, and checks that they give the same loops and buffers."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def explain(source: Path, headers: Path) -> list[Any]:
    command = ["loopweave", "explain", "--format=json", str(source), "--", f"-I{headers}"]
    regions: list[Any] = json.loads(subprocess.check_output(command))["regions"]
    return regions


def check(source: Path, copy: Path) -> None:
    chosen = explain(source, source.parent)
    lines = source.read_text().replace("#pragma weave auto", "").splitlines()
    pasted = [pragma for region in chosen for pragma in region["pragmas"]]
    assert pasted, source
    for pragma in reversed(pasted):
        index = pragma["location"]["line"] - 1
        lines[index] = pragma["text"] + "\n" + lines[index]
    copy.write_text("\n".join(lines) + "\n")
    for automatic, manual in zip(chosen, explain(copy, source.parent), strict=True):
        assert not manual["pragmas"], manual
        assert (automatic["after"], automatic["buffers"]) == (manual["after"], manual["buffers"]), manual


for name in sys.argv[2:]:
    check(Path(name), Path(sys.argv[1] + Path(name).suffix))
