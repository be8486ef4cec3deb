#!/usr/bin/env python3
"""Checks the shape of the source: a folder includes only from those before it, and no two types share a name."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WALK = ("algebra", "text", "values", "state", "operations", "evaluation", "statements", "drafting", "loops", "arrays")
COMMON = ("analysis/model", "analysis/pragma")
FRONT = (
    *(f"analysis/frontend/{name}" for name in ("ast", "syntax", "lifetime", "site", "output")),
    *(f"analysis/frontend/walk/{name}" for name in WALK),
    *(f"analysis/frontend/{name}" for name in ("walk", "simulation", "races")),
    "analysis/frontend",
)
MIDDLE = (
    "analysis/dependence",
    *(f"transforms/{name}" for name in ("schedule", "prepare", "directives", "lower", "audit", "cost")),
    *(f"transforms/{name}" for name in ("ir", "passes/vectors", "passes", "print")),
    *(f"transforms/scan/{name}" for name in ("context", "statements", "device")),
    *(f"transforms/{name}" for name in ("scan", "guard", "assemble", "autoschedule")),
    "transforms",
)
TOOL = ("tool", *(f"tool/{name}" for name in ("explain", "launch", "lsp", "tune", "suggest", "cli", "plugin", "start")))
PLAIN = (
    "Diagnostic",
    "Directive",
    "MathFunctions",
    "Names",
    "Operation",
    "Options",
    "Quotes",
    "Strings",
    "Target",
    "Types",
)
IR = (*(f"analysis/model/{name}.h" for name in PLAIN), "transforms/ir/")
# All that the back end may include. The passes read the Region's variables; nothing here sees the Plan.
PASSES = (*IR, "analysis/model/Region.h", "transforms/passes/")
BACK_END = {
    "transforms/ir": IR,
    "transforms/print": IR,
    "transforms/passes/vectors": PASSES,
    "transforms/passes": PASSES,
}
ORDER = (*COMMON, *FRONT, *MIDDLE, *TOOL)


def may_include(folder: str, header: str) -> bool:
    if header.startswith(("clang/", "llvm/")):
        return folder != "analysis/model" and folder not in MIDDLE
    other = header.rpartition("/")[0]
    if folder in BACK_END and other != folder and not header.startswith(BACK_END[folder]) and "/" in header:
        return False
    if other not in ORDER:
        return True
    return ORDER.index(other) <= ORDER.index(folder) and not (folder in MIDDLE and other in FRONT)


def faults() -> Iterator[str]:
    homes = defaultdict(set)
    for path in sorted(path for top in ("analysis", "transforms", "tool") for path in (ROOT / top).rglob("*")):
        if path.suffix not in (".h", ".cpp"):
            continue
        name, text = path.relative_to(ROOT), path.read_text(encoding="utf-8")
        if str(name.parent) not in ORDER:
            yield f"{name}: its folder has no place in {Path(__file__).name}"
            continue
        for header in re.findall(r'^#include [<"](.*)[>"]', text, re.MULTILINE):
            if not may_include(str(name.parent), header):
                yield f"{name}: may not include {header}"
        for declared in re.findall(r"^(?:struct|class|enum class) ([A-Z]\w*) (?:final|:|\{)", text, re.MULTILINE):
            homes[declared].add(str(name))
    for declared, names in homes.items():
        if len(names) > 1:
            yield f"{declared} names a type in each of {', '.join(sorted(names))}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
