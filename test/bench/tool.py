"""Times Loopweave itself: in an editor, in a build, on a project, and at ten times the usual size.

Times are medians of processor time, with child processes, except the editor's, which are elapsed time.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from catalog import EXAMPLES

CLANG = "clang++-22"
HEADERS = "".join(f"#include <{name}>\n" for name in ("algorithm", "cmath", "iostream", "map", "string", "vector"))
BLUR = """
void blur(int h, int w, const float *in, float *out) {
  std::vector<float> tmp((h + 2) * w);
#pragma compute_at(out.yi) vectorize(x)
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++)
      tmp[y * w + x] = (in[y * (w + 2) + x] + in[y * (w + 2) + x + 1] + in[y * (w + 2) + x + 2]) / 3;
#pragma split(y, 64) parallel(yo) vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = (tmp[y * w + x] + tmp[(y + 1) * w + x] + tmp[(y + 2) * w + x]) / 3;
}
"""
PLAIN = "".join(line for line in BLUR.splitlines(keepends=True) if not line.startswith("#pragma"))

Row = tuple[str, str]


def write(name: str, text: str) -> str:
    Path(name).write_text(text, encoding="utf-8")
    return name


def transposition(name: str) -> str:
    return f"""void {name}(int n, int m, float *a, const float *b) {{
#pragma weave tile(i, j, 8, 32) parallel(io) vectorize(ji)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = b[j * n + i];
}}
"""


def chain(stages: int) -> str:
    temporaries = ", ".join(f"t{stage}[4096]" for stage in range(1, stages))
    nests = "".join(
        f"for (int i = 0; i < {4096 - stage}; i++) t{stage}[i] = t{stage - 1}[i] + t{stage - 1}[i + 1];\n"
        for stage in range(1, stages + 1)
    )
    return (
        f"void f(const float *t0, float *t{stages}) {{\nfloat {temporaries};\n#pragma weave fuse\n{{\n{nests}}}\n}}\n"
    )


def stencils(schedule: str) -> str:
    """Fifteen five-point stencils that feed each other, in 300 lines."""
    last = 15
    lines = ["#include <stdlib.h>", "void f(int h, int w, const float *t0, float *out) {"]
    lines += [f"float *t{stage} = malloc(sizeof(float) * h * w);" for stage in range(1, last)]
    lines += [f"#pragma weave {schedule}", "{"]
    for stage in range(1, last + 1):
        taps = [f"t{stage - 1}[at{offset}]" for offset in ("", " - 1", " + 1", " - w", " + w")]
        lines += [f"for (int y = {stage}; y < h - {stage}; y++) {{", f"for (int x = {stage}; x < w - {stage}; x++) {{"]
        lines += ["const int at = y * w + x;", "float sum = 0;"]
        for number, tap in enumerate(taps):
            lines += [f"const float tap{number} = {tap};", f"sum += 0.2f * tap{number};"]
        lines += ["if (sum < 0)", "  sum = 0;", "sum *= 0.99f;"]
        lines += [f"{'out' if stage == last else f't{stage}'}[at] = sum;", "}", "}"]
    return "\n".join([*lines, "}", *(f"free(t{stage});" for stage in range(1, last)), "}", ""])


def write_database(files: Sequence[str]) -> None:
    entries = [{"directory": str(Path.cwd()), "file": file, "command": f"c++ -O2 -c {file}"} for file in files]
    write("compile_commands.json", json.dumps(entries))


def run_once(command: Sequence[str]) -> tuple[float, float]:
    """Seconds of processor time, and peak megabytes."""
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(command, stdout=output, stderr=output)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            output.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{output.read().decode(errors='replace')}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


class Editor:
    """A client of the language server, with one file open."""

    def __init__(self, server: "subprocess.Popen[bytes]", file: Path) -> None:
        assert server.stdin and server.stdout
        self.requests, self.replies = server.stdin, server.stdout
        self.document = {"uri": file.resolve().as_uri(), "languageId": "cpp", "version": 0}
        self.send("initialize", {"capabilities": {}}, id=1)

    def send(self, method: str, parameters: dict[str, Any], **rest: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **rest}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def diagnose(self, method: str, text: str, expect_error: bool) -> float:
        """Seconds from sending the text to its diagnostics."""
        start = time.perf_counter()
        self.send(method, {"textDocument": {**self.document, "text": text}, "contentChanges": [{"text": text}]})
        while True:
            length = int(self.replies.readline().split(b":")[1])
            self.replies.readline()
            message = json.loads(self.replies.read(length))
            if message.get("method") == "textDocument/publishDiagnostics":
                if bool(message["params"]["diagnostics"]) != expect_error:
                    sys.exit(f"unexpected diagnostics: {message}")
                return time.perf_counter() - start


class Bench:
    def __init__(self, tool: Path, rounds: int) -> None:
        self.tool, self.rounds = str(tool), rounds

    def seconds(self, *command: str) -> float:
        return statistics.median(run_once(command)[0] for _ in range(self.rounds))

    def editor(self) -> Iterator[Row]:
        text = HEADERS + BLUR
        with subprocess.Popen(
            [self.tool, "lsp", "--", "-fopenmp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as server:
            editor = Editor(server, Path(write("edited.cpp", text)))
            yield "Diagnostics on opening a file", f"{editor.diagnose('textDocument/didOpen', text, False):.3f} s"
            for what, edit, refused in (("an accepted", "split(y, {})", False), ("a refused", "split(z, {})", True)):
                edits = (text.replace("split(y, 64)", edit.format(8 + size)) for size in range(self.rounds))
                took = statistics.median(editor.diagnose("textDocument/didChange", each, refused) for each in edits)
                yield f"Diagnostics after {what} edit", f"{took:.3f} s"

    def build(self) -> Iterator[Row]:
        plain, woven = write("plain.cpp", HEADERS + PLAIN), write("woven.cpp", HEADERS + BLUR)
        flags = ("-O2", "-fopenmp", "-c")
        plugin = subprocess.check_output([self.tool, "--print-plugin"], text=True).strip()
        compiling = self.seconds("g++", *flags, plain)
        # With `true` for a compiler, the launcher's own time is not lost in the compiler's noise.
        scanning = self.seconds(self.tool, "launch", "true", *flags, plain) - self.seconds("true")
        yield "Launcher, no pragmas", f"{scanning * 1000:.1f} ms, {scanning / compiling:.1%} of `g++`"

        yield "One parse: `clang++ -fsyntax-only`", f"{self.seconds(CLANG, '-fsyntax-only', woven):.2f} s"
        yield (
            "Two parses and the analysis: `loopweave`",
            f"{self.seconds(self.tool, woven, '-o', 'out.cpp', '--'):.2f} s",
        )
        for name, compiler, command in (
            ("Plugin", CLANG, (CLANG, f"-fplugin={plugin}")),
            ("Launcher", "g++", (self.tool, "launch", "g++")),
        ):
            alone, through = self.seconds(compiler, *flags, "out.cpp"), self.seconds(*command, *flags, woven)
            yield f"{name}, with pragmas", f"{through - alone:.2f} s more than the {alone:.2f} s to compile the output"

    def project(self) -> Iterator[Row]:
        write("common.h", HEADERS)
        files = [write(f"f{n}.cpp", '#include "common.h"\n' + (PLAIN if n % 50 else BLUR)) for n in range(500)]
        write_database(files)
        took = run_once([self.tool, "check", "-p", "."])[0]
        whole = len(files) * self.seconds(CLANG, "-fsyntax-only", files[1])
        yield "`check -p`, 500 files, 10 with pragmas", f"{took:.1f} s, {took / whole:.1%} of 500 times one parse"

    def rewriting(self) -> Iterator[Row]:
        for name in ("sgemm_relu.cpp", "harris.cpp", "shallow_water.c", "lattice_boltzmann.cpp", "image_filters.cpp"):
            flags, output = ("-march=native", "-fopenmp", f"-I{EXAMPLES}"), f"out{Path(name).suffix}"
            took = self.seconds(self.tool, str(EXAMPLES / name), "-o", output, "--", *flags)
            compiling = run_once(["gcc", "-O3", "-c", *flags, output])[0]
            yield f"Rewriting `{name}`", f"{took:.2f} s, and {compiling:.2f} s for `gcc -O3` on the output"
        for what, schedule in (
            ("fused", "fuse"),
            ("in strips", "split(out.y, 64) compute_at(out.yi) parallel(yo)"),
            ("in tiles", "tile(out.y, out.x, 64, 256) compute_at(out.xo) parallel(yo)"),
            ("under `auto`", "auto"),
        ):
            took = run_once([self.tool, write("stencils.c", stencils(schedule)), "--"])[0]
            yield f"15 stencils in 300 lines, {what}", f"{took:.2f} s"

    def scale(self) -> Iterator[Row]:
        def measured(*arguments: str) -> str:
            return "{:.2f} s, {:.0f} MB".format(*run_once([self.tool, *arguments]))

        for regions in (10, 100):
            file = write("regions.c", "".join(transposition(f"f{n}") for n in range(regions)))
            yield f"{regions} regions in one file", measured(file, "--")
        for stages in (15, 150):
            yield f"{stages} stages in one region", measured(write("stages.c", chain(stages)), "--")
        for files in (10, 100):
            write_database([write(f"file{n}.c", transposition(f"f{n}")) for n in range(files)])
            yield f"{files} files with a region each", measured("-p", ".", "--out-dir", f"out{files}")


def main() -> None:
    parts: dict[str, Callable[[Bench], Iterator[Row]]] = {
        part.__name__: part for part in (Bench.editor, Bench.build, Bench.project, Bench.rewriting, Bench.scale)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True, help="the loopweave program")
    parser.add_argument("--only", choices=parts, action="append", help="only this part")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=5, metavar="N", help="runs to a median")
    options = parser.parse_args()
    bench = Bench(options.tool.resolve(), options.rounds)
    print("| Job | Cost |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.only or parts:
            for job, cost in parts[name](bench):
                print(f"| {job} | {cost} |", flush=True)


if __name__ == "__main__":
    main()
