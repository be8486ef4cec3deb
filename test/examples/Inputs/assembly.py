"""assembly.py FOLDER CLANG: with each compiler, the threads of each example run a loop on whole AVX2 registers.

Only the functions that OpenMP has outlined are read, and the output has no fallback, so these are the new loops.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from catalog import EXAMPLES, KERNELS

FLAGS = ["-march=haswell", "-fopenmp", "-DNDEBUG", f"-I{EXAMPLES}"]
OUTLINED = re.compile(r"^\S*(?:_omp_fn|omp_outlined)\S*:.*?\.cfi_endproc", re.MULTILINE | re.DOTALL)
ARITHMETIC = r"\tv(?:p?(?:add|sub|mul|min|max)|f[nm]|pmadd)\w* ?\t.*%ymm"
# What one loop has to hold, where arithmetic is not the point.
WANTED = {
    "transpose": r"\tv(?:unpck|shuf)\w+\t.*%ymm",
    "gelu": r"call\w*\t_ZGVdN8v_tanhf",
    "softmax": r"call\w*\t_ZGVdN8v_expf",
    "quantized_product": r"\tvpmaddwd\b.*%ymm",
}


def loops(function: str) -> Iterator[str]:
    """From each label to each later jump back to it."""
    for jump in re.finditer(r"^\tj\w+\t(\.L\w+)", function, re.MULTILINE):
        start = function.find(f"\n{jump[1]}:", 0, jump.start())
        if start >= 0:
            yield function[start : jump.start()]


def main() -> None:
    folder, clang = Path(sys.argv[1]), sys.argv[2]
    folder.mkdir(parents=True, exist_ok=True)
    for kernel in (kernel for kernel in KERNELS if kernel.group != "spelling"):
        woven = folder / kernel.path.name
        subprocess.run(["loopweave", kernel.path, "-o", woven, "--fallback=abort", "--", *FLAGS], check=True)
        wanted = re.compile(WANTED.get(kernel.name, ARITHMETIC))
        for compiler in ("gcc", clang):
            assembly = subprocess.check_output([compiler, "-O2", *FLAGS, "-S", "-o", "-", str(woven)], text=True)
            if not any(wanted.search(loop) for function in OUTLINED.findall(assembly) for loop in loops(function)):
                sys.exit(f"{kernel.name}: {compiler} makes no loop with /{wanted.pattern}/")
        print(f"{kernel.name} has vector loops under gcc and clang")


if __name__ == "__main__":
    main()
