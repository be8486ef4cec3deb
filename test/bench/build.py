"""Builds each contender as a program of its own. Every step is cached under a hash of what goes into it."""

import hashlib
import importlib.util
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import variants
from catalog import COPY, EXAMPLES, HERE, Kernel

PEERS = HERE / "peers"
COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang-22", "clang++-22")}
SOURCE_FLAGS = ("-fopenmp", "-DNDEBUG", f"-I{EXAMPLES}", f"-I{EXAMPLES}/auto")
FLAGS = ("-O3", "-ffp-contract=fast", "-fno-math-errno", *SOURCE_FLAGS)
POLLY = ("-mllvm", "-polly", "-mllvm", "-polly-parallel", "-mllvm", "-polly-omp-backend=LLVM")
HALIDE_AUTOSCHEDULERS = ("adams2019", "mullapudi2016")
OUTPUT = "{output}"


class BenchError(Exception):
    """A contender could not be built or run, or gave a wrong result."""


@dataclass(frozen=True)
class Contender:
    """`kind` is ours, auto, omp, original, polly, a tutorial step's number, or a peer, which may need no compiler."""

    kind: str
    compiler: str = ""

    def __str__(self) -> str:
        return f"{self.kind}/{self.compiler}" if self.compiler else self.kind


def digest(*parts: str | bytes) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if not spec or not spec.origin:
        raise BenchError(f"the Python package {name} is not installed")
    return Path(spec.origin).parent


class Builder:
    def __init__(self, tool: Path, cache: Path, march: str = "native") -> None:
        self.tool = tool
        self.march = f"-march={march}"
        self.version = b"%d" % (tool.parent.parent / "lib" / "loopweave-driver.so").stat().st_mtime_ns
        self.cache = cache
        cache.mkdir(parents=True, exist_ok=True)

    def program(self, kernel: Kernel, contender: Contender, size: str) -> Path:
        if kernel is COPY:
            return self.compile(contender.kind, "gcc", [PEERS / "copy.cpp"], [f"-D{contender.kind.upper()}"])
        text = kernel.path.read_text(encoding="utf-8")
        match contender.kind:
            case "ours":
                source = self.rewrite(kernel, text)
            case "auto":
                source = self.rewrite(kernel, variants.with_auto(kernel, text))
            case step if step.isdigit():
                source = self.rewrite(kernel, variants.tutorial_steps(kernel)[int(step)])
            case "omp" | "original" | "polly":
                source = self.source(kernel.path.name, variants.with_parallel_for(text, kernel.parallel))
            case _:
                return self.peer(kernel, contender, size, text)
        flags = POLLY if contender.kind == "polly" else ()
        return self.compile(kernel.name, contender.compiler, [source], flags)

    def peer(self, kernel: Kernel, contender: Contender, size: str, text: str) -> Path:
        driver = self.compile("driver.o", "gcc", [self.source("driver.cpp", variants.driver(kernel, text))], ["-c"])
        if contender.kind == "hand":
            inputs, flags = [PEERS / "by_hand.cpp"], ["-DSTREAM"] if size == "large" else []
        elif contender.kind == "intrinsics":
            inputs, flags = [PEERS / "intrinsics.cpp"], []
        elif contender.kind == "openblas":
            inputs, flags = [PEERS / "openblas.cpp"], ["-lopenblas"]
        elif contender.kind.startswith("tvm"):
            runtime, ffi = package_folder("tvm"), package_folder("tvm_ffi")
            inputs = self.pipeline(kernel, "tvm", [contender.kind, *map(str, kernel.sizes[size])], text)
            flags = [f"-I{ffi / 'include'}", "-Wl,--no-as-needed"]
            for library in (runtime / "lib" / "libtvm_runtime.so", ffi / "lib" / "libtvm_ffi.so"):
                flags += [str(library), f"-Wl,-rpath,{library.parent}"]
        else:
            estimates = kernel.sizes[size] if size == "large" else ()
            inputs = self.pipeline(kernel, "halide", [self.march, contender.kind, *map(str, estimates)], text)
            flags = [f"-I{package_folder('halide') / 'include'}"]
        return self.compile(kernel.name, contender.compiler or "gcc", [driver, *inputs], [f"-I{PEERS}", *flags])

    def pipeline(self, kernel: Kernel, system: str, arguments: list[str], text: str) -> list[Path]:
        """The object that Halide or TVM makes, and the source that calls it."""
        script = PEERS / f"{system}_pipelines.py"
        key = script.read_bytes() + (HERE / "requirements.txt").read_bytes()
        code = self.step("pipeline.o", [sys.executable, str(script), OUTPUT, kernel.name, *arguments], key)
        return [self.source("call.cpp", variants.pipeline_call(kernel, text, f"{system}_call.h")), code]

    def rewrite(self, kernel: Kernel, text: str) -> Path:
        source = self.source(kernel.path.name, text)
        command = [str(self.tool), str(source), "-o", OUTPUT, "--fallback=abort", "--", self.march, *SOURCE_FLAGS]
        rewritten = self.step(source.name, command, self.version)
        # Filed by content, so that a new build of the tool compiles only what it changed.
        return self.source(source.name, rewritten.read_text(encoding="utf-8"))

    def compile(self, name: str, compiler: str, inputs: Sequence[Path], flags: Sequence[str]) -> Path:
        is_c = inputs[0].suffix == ".c"
        command = [COMPILERS[compiler][not is_c], self.march, *FLAGS, *map(str, inputs), *flags, "-lm", "-o", OUTPUT]
        sources = [EXAMPLES / "harness.h", *(path for path in inputs if path.parent == PEERS)]
        if len(inputs) > 1 or inputs[0].parent == PEERS:
            sources += sorted(PEERS.glob("*.h"))
        return self.step(name, command, b"".join(path.read_bytes() for path in sources))

    def source(self, name: str, text: str) -> Path:
        path = self.cache / digest(text) / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return path

    def step(self, name: str, command: list[str], contents: bytes) -> Path:
        """Runs `command`, which writes OUTPUT, unless it has already run on the same `contents`."""
        output = self.cache / digest(*command, contents) / name
        if output.exists():
            return output
        output.parent.mkdir(exist_ok=True)
        partial = output.with_name(f"partial-{name}")
        command = [str(partial) if word == OUTPUT else word for word in command]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        except OSError as error:
            raise BenchError(str(error)) from error
        if done.returncode != 0:
            raise BenchError(done.stderr.strip()[-1500:] or f"{command[0]} failed with status {done.returncode}")
        return partial.rename(output)
