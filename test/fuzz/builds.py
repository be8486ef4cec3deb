"""Runs programs under a limit, keeps account of their processor time, and knows how each build compiles."""

from __future__ import annotations

import os
import subprocess
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from program import HERE

TIMED_OUT = 124
WARNINGS = ("-Wall", "-Wextra", "-Wno-unused-parameter")
LIBRARY = ("-fPIC", "-fvisibility=hidden", "-pipe")
CXX_HEADERS = ("algorithm", "array", "cmath", "complex", "memory", "span", "stdexcept", "utility", "valarray", "vector")
USES_BEFORE_PRECOMPILING = 2  # A short run would not win the time back.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "3",
    "OMP_WAIT_POLICY": "passive",
    "KMP_WARNINGS": "0",
    "LLVM_DISABLE_SYMBOLIZATION": "1",
    "ASAN_OPTIONS": "symbolize=0 malloc_context_size=2 detect_odr_violation=0",
    "TSAN_OPTIONS": "ignore_noninstrumented_modules=1 halt_on_error=1",
}


@dataclass(frozen=True)
class Build:
    name: str
    c: str
    cxx: str
    flags: tuple[str, ...]
    reference: tuple[str, ...] = ("-O0", "-fopenmp")  # For the original.

    def compiler(self, cxx: bool) -> str:
        return self.cxx if cxx else self.c


ADDRESS = ("-O0", "-fopenmp", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
THREAD = ("-O0", "-fopenmp", "-fsanitize=thread")
GCC = ("-fopenmp", "-foffload=disable", "-fno-gnu-unique")
BUILDS = {
    build.name: build
    for build in (
        # With AVX-512, Clang 22 miscompiles some of the original loops; see docs/safety.md.
        Build("clang", "clang-22", "clang++-22", ("-O3", "-march=native", "-mno-avx512f", "-fopenmp")),
        Build("address", "clang-22", "clang++-22", ADDRESS, ADDRESS),
        # GCC 12's vectorizer of straight-line code drops roundings to float; see docs/safety.md.
        Build("gcc", "gcc", "g++", ("-O2", "-fno-tree-slp-vectorize", *GCC), ("-O0", *GCC)),
        Build("thread", "clang-22", "clang++-22", THREAD, THREAD),
        Build("device", "clang-22", "clang++-22", ("-O1", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu")),
    )
}


def language_flags(cxx: bool) -> list[str]:
    return ["-std=c++20" if cxx else "-std=c11", "-ffp-contract=off"]


class Workshop:
    """One process's folder, with the drivers and precompiled headers that it has made so far."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.environment = os.environ | ENVIRONMENT | {"TMPDIR": str(folder)}
        # What the OpenMP runtime keeps for its teams is no leak of the kernel's.
        (folder / "leaks").write_text("leak:libomp.so\n")
        self.environment["LSAN_OPTIONS"] = f"suppressions={folder / 'leaks'} print_suppressions=0"
        self.uses: Counter[tuple[str, ...]] = Counter()

    def run(self, part: str, command: Sequence[str | Path], seconds: int = 600) -> tuple[int, str]:
        """The exit status and standard error. The limit is on processor time, so a busy machine does not trip it."""
        limited = ["prlimit", f"--cpu={seconds}:{seconds + 2}", "--core=0", *command]
        before = sum(os.times()[2:4])
        try:
            done = subprocess.run(
                limited, capture_output=True, text=True, errors="replace", timeout=20 * seconds, env=self.environment
            )
        except subprocess.TimeoutExpired:
            return TIMED_OUT, f"no answer in {20 * seconds} s"
        spent = sum(os.times()[2:4]) - before
        self.seconds[part] += spent
        return TIMED_OUT if done.returncode != 0 and spent >= seconds - 1 else done.returncode, done.stderr

    def prepare(self, command: Sequence[str | Path]) -> None:
        status, errors = self.run("setup", command)
        if status != 0:
            raise RuntimeError(f"{' '.join(map(str, command))}\n{errors}")

    def driver(self, build: Build) -> Path:
        program = self.folder / f"driver-{build.name}"
        if not program.exists():
            if build.name == "thread":  # Archer tells ThreadSanitizer how OpenMP synchronizes.
                libraries = subprocess.check_output(["llvm-config-22", "--libdir"], text=True).strip()
                self.environment["OMP_TOOL_LIBRARIES"] = f"{libraries}/libarcher.so"
            self.prepare([build.cxx, *build.flags, "-O1", "-x", "c", HERE / "driver.c", "-o", program])
        return program

    def precompiled(self, command: tuple[str, ...]) -> list[str]:
        """The flags with which this command for C++ finds the library's headers already parsed."""
        self.uses[command] += 1
        if self.uses[command] <= USES_BEFORE_PRECOMPILING or any("-fopenmp-targets" in each for each in command):
            return []
        header = self.folder / f"library{list(self.uses).index(command)}.h"
        parsed = f"{header}.{'pch' if 'clang' in command[0] else 'gch'}"
        if not header.exists():
            header.write_text("".join(f"#include <{name}>\n" for name in CXX_HEADERS))
            self.prepare([*command, "-x", "c++-header", header, "-o", parsed])
        return ["-include-pch", parsed] if "clang" in command[0] else ["-include", str(header)]

    def compile(self, part: str, build: Build, flags: Sequence[str], source: Path) -> tuple[int, str]:
        """Makes a shared library beside the source. Each keeps its own templates, inline functions and statics."""
        cxx = source.suffix == ".cpp"
        quiet = ["-ferror-limit=0", "-fno-caret-diagnostics"] if "clang" in build.c else ["-fdiagnostics-plain-output"]
        command = (build.compiler(cxx), *language_flags(cxx), *flags, *LIBRARY, *WARNINGS, *quiet, f"-I{HERE}")
        headers = self.precompiled(command) if cxx else []
        return self.run(part, [*command, *headers, "-shared", source, "-o", source.with_suffix(".so"), "-lm"])
