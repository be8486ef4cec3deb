"""Checks and times the GPU programs in this file's folder. It needs only Python; PyTorch adds peers."""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
VERSIONS = ["transfers", "resident", "nests"]
# Without these, a program that finds no GPU would be timed on the host.
DEVICE_ONLY = {"OMP_TARGET_OFFLOAD": "MANDATORY", "ACC_DEVICE_TYPE": "nvidia"}
# Clang's runtime then keeps the memory of a temporary for the next call, as if that were resident too.
POOLED = {"LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD": str(1 << 32)}
PEERS = {"CUDA": [str(FOLDER / "by_hand")], "PyTorch": [sys.executable, str(FOLDER / "torch_pipelines.py")]}


def run(program: str, size: list[int], **environment: str) -> str:
    command = [str(FOLDER / program), *map(str, size)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)
    if done.returncode != 0:
        sys.exit(f"{program} exits with {done.returncode}: {done.stderr.strip()}")
    return done.stderr


def results(program: str, size: list[int]) -> list[float]:
    with tempfile.NamedTemporaryFile() as dump:
        run(program, size, EXAMPLE_SECONDS="0", EXAMPLE_DUMP=dump.name)
        return array("f", dump.read()).tolist()


def check(kernel: dict[str, Any]) -> None:
    """Multiplications and additions are fused, so the last bits may differ."""
    expected = results(kernel["original"], kernel["checked"])
    tolerance = 1e-4 * max(map(abs, expected))
    for name, program in kernel["programs"].items():
        pairs = zip(expected, results(program, kernel["checked"]), strict=True)
        if not all(math.isclose(wanted, got, abs_tol=tolerance) for wanted, got in pairs):
            sys.exit(f"{kernel['name']}, {name}: wrong result")
        print(f"{kernel['name']}, {name}: agrees")


def peer(kind: str, name: str, size: list[int]) -> float | None:
    if not Path(PEERS[kind][-1]).exists():
        return None
    command = [*PEERS[kind], name, *map(str, size)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(f"{kind}, {name}: {done.stderr.strip().splitlines()[-1]}", file=sys.stderr)
    return float(done.stdout) if done.returncode == 0 else None


def report(kernels: list[dict[str, Any]]) -> None:
    copied = 1 << 28
    copy = peer("CUDA", "copy", [copied]) or peer("PyTorch", "copy", [copied])
    gains: dict[str, list[float]] = {}
    print(
        "\n| Kernel | Program | ms | GB/s | Of copy bandwidth | CUDA ms | PyTorch ms |\n|---|---|---|---|---|---|---|"
    )
    for kernel in kernels:
        others = [peer(kind, kernel["name"], kernel["timed"]) for kind in PEERS]
        times = {
            name: float(run(program, kernel["timed"], EXAMPLE_SECONDS="0.5", **DEVICE_ONLY, **POOLED).split()[-2])
            for name, program in kernel["programs"].items()
        }
        for name, time in times.items():
            toolchain, version = name.split()
            rate = kernel["bytes"] / time / 1e6 if version == "resident" else 0
            share = f"{rate / (8 * copied / copy / 1e6):.0%}" if rate and copy else ""
            cells = [kernel["name"], name, f"{time:.3f}", f"{rate:.0f}" if rate else "", share]
            cells += [f"{other:.3f}" if other else "not measured" for other in others]
            print(f"| {' | '.join(cells)} |")
            if version == "resident" and kernel["pipeline"] and f"{toolchain} nests" in times:
                gains.setdefault(toolchain, []).append(times[f"{toolchain} nests"] / time)
    for toolchain, ratios in gains.items():
        print(f"\n{toolchain}: {statistics.geometric_mean(ratios):.2f}x the nests offloaded one by one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check-only", action="store_true", help="check the results and time nothing")
    check_only = parser.parse_args().check_only
    kernels = json.loads((FOLDER / "manifest.json").read_text(encoding="utf-8"))
    for kernel in kernels:
        check(kernel)
    if check_only:
        return
    if not shutil.which("nvidia-smi") or subprocess.call(["nvidia-smi", "-L"]) != 0:
        sys.exit(f"no GPU here, so nothing was timed: carry {FOLDER} to one, and run gpu_run.py in it")
    report(kernels)


if __name__ == "__main__":
    main()
