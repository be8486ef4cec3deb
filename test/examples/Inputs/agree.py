"""agree.py FOLDER GROUP...: each example of these groups prints the same hashes rewritten as it does untouched.

The rewritten program has no fallback, so it is the new loops that run, and it runs under AddressSanitizer.
"""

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


def hashes(source: Path, sizes: list[tuple[int, ...]], *flags: str) -> list[bytes]:
    program = source.with_suffix("")
    compiler = "gcc" if source.suffix == ".c" else "g++"
    subprocess.run([compiler, *FLAGS, *flags, source, "-lm", "-o", program], check=True)
    return [subprocess.check_output([str(program), *map(str, size)], env=ENVIRONMENT) for size in sizes]


def check(kernel: Kernel, folder: Path) -> None:
    sizes: list[tuple[int, ...]] = [*SIZES, *([kernel.sizes["ragged"]] if "ragged" in kernel.sizes else [])]
    texts = tutorial_steps(kernel) if kernel.group == "tutorial" else [kernel.path.read_text(encoding="utf-8")]
    source, woven = folder / kernel.path.name, folder / f"woven-{kernel.path.name}"
    source.write_text(texts[0], encoding="utf-8")
    expected = hashes(source, sizes, "-Wno-unknown-pragmas")
    for step, text in enumerate(texts):
        source.write_text(text, encoding="utf-8")
        subprocess.run(["loopweave", source, "-o", woven, "--fallback=abort", "--", *SOURCE_FLAGS], check=True)
        for size, wanted, got in zip(sizes, expected, hashes(woven, sizes, "-fsanitize=address"), strict=True):
            if not wanted or got != wanted:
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
