#!/usr/bin/env python3
"""Runs a case: a program that prints its results, and must print the same once it is rewritten.

The rewritten program runs on three threads: under Clang with sanitizers and without its fallback, and under GCC. It may
add no kind of warning. OpenMP offload also runs on Clang's host device, which has its own memory. Comment lines at the
start of a line ask for more:

  // refused: WORD...   exit status 1, no output file, and diagnostics that have each word
  // may-refuse         a clean refusal passes too
  // fallback           some calls are meant to fail the guard
  // args: OPTION...    options for the rewriter
  // std: NAME          the language standard, if not c11 or c++20
  // clang-only         no GCC build
  // with-openmp        the original's results are those of a build with OpenMP
  // optimized          also under Clang at -O3 for this machine, where sanitizers would keep loops scalar
  // trace: REGEX       the tags that probe() prints, without OpenMP, match this
  // count: P=8 C=4     how often each tag is printed
  // occurs: N REGEX    matches in the output between "// begin" and "// end"; N+ for at least N
  // crossings: IN OUT   on the host device, no address is copied in, or out, more often (scalars aside)
  // max-rss-mb: N      the rewritten program's peak memory
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

Result = subprocess.CompletedProcess[str]

HELPERS = Path(__file__).resolve().parents[1] / "cases"
KEY = re.compile(
    r"^// (refused|may-refuse|fallback|args|std|clang-only|with-openmp|optimized|trace|count|occurs|crossings"
    r"|max-rss-mb)(?::(?!:)(.*)|\s*)$",
    re.M,
)
WARNINGS = ["-Wall", "-Wextra", "-Wno-unknown-pragmas"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize=vla-bound", "-fno-sanitize-recover=all"]
HOST_DEVICE = "-fopenmp-targets=x86_64-pc-linux-gnu"
REWRITE_SECONDS = 30
OTHER_SECONDS = 120


class CaseError(Exception):
    """The case does not pass."""


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise CaseError(complaint)


def call(*words: str | Path, seconds: int = OTHER_SECONDS) -> Result:
    environment = {**os.environ, "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
    return subprocess.run(
        words, capture_output=True, text=True, errors="replace", timeout=seconds, env=environment, check=False
    )


def warning_kinds(compiler_output: str) -> set[str]:
    return set(re.findall(r"warning: .*\[(-W[\w+-]+)", compiler_output))


@dataclass
class Case:
    source: Path
    tool: Path
    clang: str
    folder: Path

    def __post_init__(self) -> None:
        self.keys: dict[str, list[str]] = defaultdict(list)
        for key, value in KEY.findall(self.source.read_text(encoding="utf-8-sig", errors="replace")):
            self.keys[key].append(value.strip())
        is_c = self.source.suffix == ".c"
        self.gcc = "gcc" if is_c else "g++"
        self.clang = self.clang if is_c else "clang++".join(self.clang.rsplit("clang", 1))
        standard = (self.words("std") or ["c11" if is_c else "c++20"])[0]
        self.flags = [f"-std={standard}", f"-I{HELPERS}"]
        self.program = self.folder / "program"

    def words(self, key: str) -> list[str]:
        return " ".join(self.keys[key]).split()

    def rewrite(self, output: Path, *options: str) -> Result:
        arguments = [*self.words("args"), *options, "--", *self.flags]
        return call(self.tool, self.source, "-o", output, *arguments, seconds=REWRITE_SECONDS)

    def build(self, compiler: str, file: Path, *flags: str) -> str:
        """Returns the compiler's warnings."""
        result = call(compiler, *self.flags, *WARNINGS, "-ffp-contract=off", *flags, file, "-lm", "-o", self.program)
        expect(result.returncode == 0, f"{compiler} rejects {file.name}:\n{result.stderr}")
        return result.stderr

    def run(self, *wrapper: str) -> Result:
        result = call(*wrapper, self.program)
        expect(result.returncode == 0, f"the program exits with {result.returncode}:\n{result.stderr[-3000:]}")
        return result

    def check(self) -> None:
        usual, strict = self.folder / f"usual{self.source.suffix}", self.folder / f"strict{self.source.suffix}"
        result = self.rewrite(usual)
        if self.keys["refused"] or (self.keys["may-refuse"] and result.returncode != 0):
            expect(not usual.exists(), "the file was rewritten")
            self.check_refusal(result)
            return
        expect(result.returncode == 0, f"the rewriter exits with {result.returncode}:\n{result.stderr}")
        if self.keys["fallback"]:
            strict = usual
        else:
            result = self.rewrite(strict, "--fallback=abort")
            expect(result.returncode == 0, f"with --fallback=abort:\n{result.stderr}")
        self.check_text(usual.read_text(errors="replace"), strict.read_text(errors="replace"))
        self.check_results(usual, strict)
        self.check_trace(usual)
        self.check_memory(usual)

    def check_refusal(self, result: Result) -> None:
        expect(result.returncode == 1, f"the rewriter exits with {result.returncode}:\n{result.stderr}")
        said = re.findall(r"^(.*?):\d+:\d+: (error|note): (.*)", result.stderr, re.M)
        is_placed = any(file.endswith(self.source.name) and level == "error" for file, level, _ in said)
        expect(is_placed, f"no error is in the case:\n{result.stderr}")
        messages = "\n".join(message for _, _, message in said)
        for word in self.words("refused"):
            expect(
                re.search(rf"(?<!\w){re.escape(word)}(?!\w)", messages), f"'{word}' is missing from:\n{result.stderr}"
            )

    def check_text(self, usual: str, strict: str) -> None:
        expect(not re.search(r"^\s*#\s*pragma\s+(weave|fuse|split|compute_at)\b", usual, re.M), "a pragma is left")
        region = strict.partition("\n// begin\n")[2].rpartition("\n// end\n")[0]
        code = re.sub(r"//.*|^\s*#\s*line.*", "", region, flags=re.M)
        for rule in self.keys["occurs"]:
            expect(region, "the lines '// begin' and '// end' are missing from the output")
            number, pattern = rule.split(maxsplit=1)
            found = len(re.findall(pattern, code))
            fits = found >= int(number[:-1]) if number.endswith("+") else found == int(number)
            expect(fits, f"/{pattern}/ occurs {found} times, not {number}, in:\n{code}")

    def check_results(self, usual: Path, strict: Path) -> None:
        self.build(self.clang, self.source, "-O0", *["-fopenmp"] * len(self.keys["with-openmp"]))
        expected = self.run().stdout
        expect(expected, "the case prints nothing")
        builds = [(self.clang, strict, ["-O1", "-fopenmp", *SANITIZERS])]
        if not self.keys["clang-only"]:
            builds.append((self.gcc, usual, ["-O2", "-fopenmp", "-fopenacc", "-foffload=disable"]))
        if self.keys["optimized"]:
            builds.append((self.clang, strict, ["-O3", "-march=native", "-fopenmp"]))
        if re.search(r"omp\s+target", usual.read_text(errors="replace")):
            builds.append((self.clang, strict, ["-O1", "-fopenmp", HOST_DEVICE]))
        for compiler, file, flags in builds:
            warnings = self.build(compiler, file, *flags)
            printed = self.run().stdout
            expect(printed == expected, f"with {compiler} {' '.join(flags)}:\n{printed}\ninstead of:\n{expected}")
            if HOST_DEVICE in flags:
                self.check_crossings()
            if kinds := warning_kinds(warnings):
                added = kinds - warning_kinds(self.build(compiler, self.source, *flags))
                expect(not added, f"the {file.stem} output adds {', '.join(sorted(added))}:\n{warnings}")

    def check_crossings(self) -> None:
        """Each line that the program writes to standard error starts a new count."""
        if not self.keys["crossings"]:
            return
        log = self.run("env", "LIBOMPTARGET_INFO=48").stderr
        expect("Launching" in log, "no kernel runs on the device")
        for call_log in re.split(r"^(?!omptarget|.PluginInterface|OMP:).*$", log, flags=re.M):
            for side, most in zip(("host", "device"), self.words("crossings"), strict=True):
                copies = Counter(re.findall(rf"Copying data from {side}.*HstPtr=(\w+).*Size=\d\d", call_log))
                expect(max(copies.values(), default=0) <= int(most), f"too many copies from the {side}:\n{call_log}")

    def check_trace(self, usual: Path) -> None:
        if not self.keys["trace"] and not self.keys["count"]:
            return
        self.build(self.clang, usual, "-O0", "-DCASE_TRACE")
        trace = self.run().stderr
        for pattern in self.keys["trace"]:
            expect(re.fullmatch(pattern, trace), f"/{pattern}/ does not match the order {trace[:400]}")
        tags = Counter(trace)
        for tag, number in re.findall(r"(\w)=(\d+)", " ".join(self.keys["count"])):
            expect(tags[tag] == int(number), f"{tag} ran {tags[tag]} times, not {number}")

    def check_memory(self, usual: Path) -> None:
        for limit in self.keys["max-rss-mb"]:
            self.build(self.clang, usual, "-O0", "-fopenmp")
            megabytes = int(self.run("time", "--format=%M").stderr.split()[-1]) // 1024
            expect(megabytes <= int(limit), f"the program takes {megabytes} MB, over {limit}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tool", type=Path, default=Path("build/bin/loopweave"))
    parser.add_argument("--clang", default="clang-22", help="the C driver")
    parser.add_argument("cases", type=Path, nargs="+")
    arguments = parser.parse_args()
    status = 0
    for source in arguments.cases:
        with tempfile.TemporaryDirectory() as folder:
            try:
                Case(source, arguments.tool, arguments.clang, Path(folder)).check()
            except (CaseError, subprocess.TimeoutExpired) as error:
                print(f"{source}: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
