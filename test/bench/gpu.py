"""Builds the examples in examples/gpu into a folder that can be carried to a machine with a GPU, and times them.

Each is built three ways: as written, with its arrays resident, and as separate nests with its arrays resident.
On the other machine, `python3 FOLDER/gpu_run.py` checks and times them.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import gpu_run
import variants
from build import PEERS, BenchError, Builder
from catalog import EXAMPLES, HERE, KERNELS, Kernel

NVIDIA = (
    *("-foffload=nvptx-none", "-foffload-options=nvptx-none=-misa=sm_80", "-foffload-options=-lm"),
    "-foffload-options=-latomic",
    *("-fcf-protection=none", "-fno-stack-protector", "-no-pie"),
)
# For each: the dialect, and the compiler's command.
TOOLCHAINS = {
    "gcc-openmp": ("openmp", ("g++", "-O3", "-fopenmp", *NVIDIA)),
    "gcc-openacc": ("openacc", ("g++", "-O3", "-fopenacc", *NVIDIA)),
    "clang-openmp": ("openmp", ("clang++-19", "-O3", "-fopenmp", "--offload-arch=sm_90", "-foffload-lto")),
    "host-device": ("openmp", ("clang++-22", "-O1", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu")),
}
NVCC = ("nvcc", "-O3", "-std=c++17", "--extended-lambda", "-arch=sm_90")
INCLUDES = (f"-I{EXAMPLES}", f"-I{PEERS}")
# OpenACC keeps the tile of a product in shared memory, which leaves less for its panels.
FOR_OPENACC = ("split(k, 32)", "split(k, 16)")
CHECKED_SIZE = (1070, 331, 70)
# Each moves a gigabyte or more, so that the launch is a small part of its time.
TIMED_SIZES = {
    "fuse_split": (16384, 16000),
    "two_results": (200_000_000,),
    "add_concat_add": (8192, 16384),
    "tiled_relu": (16384, 8192, 16),
    "blur": (16384, 16384),
    "unsharp": (8192, 8192),
    "harris": (8192, 12288),
    "sgemm": (4096, 4096, 4096),
    "heat2d": (10, 16384),
}
TRAFFIC: dict[str, Callable[..., int]] = {
    "heat2d": lambda steps, n: 16 * steps * n * n,
    "harris": lambda h, w: 16 * h * w,
}


def gpu_kernels() -> list[Kernel]:
    moved = (replace(kernel, file=f"gpu/{kernel.file}") for kernel in KERNELS)
    return [kernel for kernel in moved if kernel.path.exists()]


def versions(kernel: Kernel) -> dict[str, str]:
    text = kernel.path.read_text(encoding="utf-8")
    arrays = ", ".join(re.findall(r"\*(\w+)", variants.definition(kernel, text)[1]))

    def resident(source: str) -> str:
        source = source.replace('"harness.h"', '"resident.h"')
        return re.sub(r"(#pragma .*\bgpu.*)", rf"\1 resident({arrays})", source, count=1)

    nests = variants.with_auto(kernel, text).replace("weave auto", "weave gpu")
    return {"transfers": text, "resident": resident(text), "nests": resident(nests)}


def build(builder: Builder, kernel: Kernel, options: argparse.Namespace) -> dict[str, object]:
    def place(name: str, source: Path, command: tuple[str, ...]) -> str:
        words = [*command, "-ffp-contract=fast", "-fno-math-errno", *INCLUDES, str(source), "-o", "{output}"]
        headers = (EXAMPLES / "harness.h").read_bytes() + (PEERS / "resident.h").read_bytes()
        shutil.copy(builder.step(kernel.name, words, headers), options.out / name)
        return name

    programs = {}
    for toolchain in options.toolchains:
        dialect, command = TOOLCHAINS[toolchain]
        for version, text in versions(kernel).items():
            if version not in options.versions:
                continue
            source = builder.source(kernel.path.name, text.replace(*FOR_OPENACC) if dialect == "openacc" else text)
            rewrite = [str(builder.tool), str(source), "-o", "{output}", f"--offload={dialect}", "--fallback=abort"]
            woven = builder.step(source.name, [*rewrite, "--", *INCLUDES], builder.version)
            programs[f"{toolchain} {version}"] = place(f"{kernel.name}-{toolchain}-{version}", woven, command)
    size = TIMED_SIZES[kernel.name]
    traffic = TRAFFIC.get(kernel.name, kernel.traffic)
    plain = builder.source(kernel.path.name, kernel.path.read_text(encoding="utf-8"))
    return {
        "name": kernel.name,
        "original": place(f"{kernel.name}-original", plain, ("g++", "-O2")),
        "programs": programs,
        "checked": (3, *CHECKED_SIZE[1:]) if kernel.name == "heat2d" else CHECKED_SIZE,
        "timed": size,
        "bytes": traffic(*size) if traffic else 0,
        "pipeline": kernel.group in ("founding", "image"),
    }


def main() -> int:
    kernels = {kernel.name: kernel for kernel in gpu_kernels()}
    parser = argparse.ArgumentParser(prog="bench.py gpu", description=__doc__)
    add = parser.add_argument
    add("suite", choices=["gpu"])
    add("--tool", type=Path, required=True, help="the loopweave program")
    add("--out", type=Path, help="the folder to fill (default: bench-gpu in the tool's build folder)")
    add("--kernels", nargs="+", choices=kernels, default=list(kernels))
    add("--toolchains", nargs="+", choices=TOOLCHAINS, default=["gcc-openmp", "gcc-openacc"])
    add("--versions", nargs="+", choices=gpu_run.VERSIONS, default=gpu_run.VERSIONS)
    add("--cuda", action="store_true", help="add the hand-written CUDA peers and cuBLAS; needs nvcc")
    add("--build-only", action="store_true", help="run nothing")
    add("--check-only", action="store_true", help="check the results and time nothing; needs no GPU")
    options = parser.parse_args()
    tool = options.tool.resolve()
    options.out = (options.out or tool.parent.parent / "bench-gpu").resolve()
    builder = Builder(tool, options.out.with_name(f"{options.out.name}-cache"))
    options.out.mkdir(exist_ok=True)
    try:
        manifest = [build(builder, kernels[name], options) for name in options.kernels]
        if options.cuda:
            words = [*NVCC, str(PEERS / "by_hand.cu"), "-lcublas", "-o", "{output}"]
            shutil.copy(builder.step("by_hand", words, (PEERS / "by_hand.cu").read_bytes()), options.out / "by_hand")
    except BenchError as error:
        sys.exit(str(error))
    (options.out / "manifest.json").write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    for script in (HERE / "gpu_run.py", PEERS / "torch_pipelines.py"):
        shutil.copy(script, options.out)
    print(f"built {options.out}", file=sys.stderr)
    if options.build_only:
        return 0
    return subprocess.call([sys.executable, options.out / "gpu_run.py", *["--check-only"] * options.check_only])
