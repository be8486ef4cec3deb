"""agree.py FOLDER GROUP...: each example of these groups prints the same hashes rewritten as it does untouched.

The rewritten program has no fallback, so it is the new loops that run, and it runs under AddressSanitizer. The layers
let their rounding change, so their results only have to be close.
"""

import array
import math
import os
import subprocess
import sys
from pathlib import Path

from catalog import EXAMPLES, KERNELS, TUTORIAL_KERNELS, Kernel, auto_kernels
from variants import tutorial_steps

# Empty, smaller than any tile, and several tiles with a partial one. A program ignores the sizes that it does not take.
SIZES = [(0, 0, 0), (1, 1, 1), (5, 7, 3), (13, 70, 29), (70, 19, 300)]
SOURCE_FLAGS = ["-fopenmp", f"-I{EXAMPLES}", f"-I{EXAMPLES / 'auto'}"]
FLAGS = ["-O1", "-ffp-contract=off", "-Wall", "-Wextra", "-Werror", *SOURCE_FLAGS]
ENVIRONMENT = os.environ | {"EXAMPLE_SECONDS": "0", "OMP_NUM_THREADS": "3", "ASAN_OPTIONS": "detect_leaks=0"}


def results(kernel: Kernel, source: Path, sizes: list[tuple[int, ...]], *flags: str) -> list[bytes]:
    """The hashes, or for a layer the floats."""
    program, dump = source.with_suffix(""), source.with_suffix(".bin")
    compiler = "gcc" if source.suffix == ".c" else "g++"
    subprocess.run([compiler, *FLAGS, *flags, source, "-lm", "-o", program], check=True)
    environment = ENVIRONMENT | ({"EXAMPLE_DUMP": str(dump)} if kernel.group == "layer" else {})
    printed = (subprocess.check_output([str(program), *map(str, size)], env=environment) for size in sizes)
    return [dump.read_bytes() if kernel.group == "layer" else hashes for hashes in printed]


def agree(kernel: Kernel, wanted: bytes, got: bytes) -> bool:
    if kernel.group != "layer":
        return bool(wanted) and got == wanted
    pairs = zip(array.array("f", wanted), array.array("f", got), strict=True)
    return all(math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-5) for a, b in pairs)


def check(kernel: Kernel, folder: Path) -> None:
    sizes: list[tuple[int, ...]] = [*SIZES, *([kernel.sizes["ragged"]] if "ragged" in kernel.sizes else [])]
    texts = tutorial_steps(kernel) if kernel.group == "tutorial" else [kernel.path.read_text(encoding="utf-8")]
    source, woven = folder / kernel.path.name, folder / f"woven-{kernel.path.name}"
    source.write_text(texts[0], encoding="utf-8")
    expected = results(kernel, source, sizes, "-Wno-unknown-pragmas")
    for step, text in enumerate(texts):
        source.write_text(text, encoding="utf-8")
        subprocess.run(["loopweave", source, "-o", woven, "--fallback=abort", "--", *SOURCE_FLAGS], check=True)
        for size, wanted, got in zip(sizes, expected, results(kernel, woven, sizes, "-fsanitize=address"), strict=True):
            if not agree(kernel, wanted, got):
                sys.exit(f"{kernel.name}, step {step}: the results differ at size {size}")
        print(f"{kernel.name} agrees")


def main() -> None:
    folder, groups = Path(sys.argv[1]), sys.argv[2:]
    folder.mkdir(parents=True, exist_ok=True)
    unlisted = {*EXAMPLES.glob("*.c"), *EXAMPLES.glob("*.cpp")} - {kernel.path for kernel in KERNELS}
    if unlisted:
        sys.exit(f"not in test/bench/catalog.py: {', '.join(sorted(path.name for path in unlisted))}")
    for kernel in (*KERNELS, *TUTORIAL_KERNELS, *auto_kernels()):
        if kernel.group in groups:
            check(kernel, folder)


if __name__ == "__main__":
    main()
