"""Times the examples against their peers, checks every result, and prints Markdown tables.

`bench.py` times the written schedules, `bench.py auto` those that `auto` chooses, and `bench.py tutorial` the steps of
the tutorial. `bench.py gpu` builds and times the GPU schedules. docs/performance.md has the method.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import gpu
from build import COMPILERS, HALIDE_AUTOSCHEDULERS, BenchError, Builder, Contender
from catalog import COPY, HERE, KERNELS, SIZE_NAMES, TINY, TUTORIAL_KERNELS, Kernel, auto_kernels
from chart import chart
from measure import Entry, Results, measure
from report import Report, markdown
from variants import tutorial_steps

# Only these may be missing from a run that succeeds.
PEERS = ("intrinsics", "openblas", "halide", "tvm", "tvm-same", "polly", *HALIDE_AUTOSCHEDULERS)
# These are C++, and so each compiler builds them.
WRITTEN_PEERS = ("hand", "intrinsics")


def words(text: str) -> list[str]:
    return text.split(",")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suite", nargs="?", choices=("schedules", "auto", "tutorial"), default="schedules")
    add("--tool", type=Path, required=True, help="the loopweave program")
    add("--kernels", type=words, metavar="A,B", help="only these examples")
    add("--sizes", type=words, default=[*SIZE_NAMES, TINY], metavar="A,B", help="of cache, ragged, large and tiny")
    add("--compilers", type=words, default=list(COMPILERS), metavar="A,B", help="of gcc and clang")
    add("--contenders", type=words, metavar="A,B", help="only these, such as ours,omp,hand,openblas,halide,tvm")
    add("--march", default="native", metavar="NAME", help="native, or x86-64-v3 for AVX2 on a machine with AVX-512")
    add("--threads", type=positive, help="only this number of threads, instead of one and all")
    add("--rounds", type=positive, default=3, help="how many processes time each contender (default 3)")
    add("--cache", type=Path, help="where the programs are kept (default: bench-cache in the tool's build folder)")
    add("--build-only", action="store_true", help="build everything and time nothing")
    add("--markdown", type=Path, metavar="FILE", help="also write the tables here")
    add("--chart", type=Path, metavar="FILE", help="write the README's chart here, as SVG")
    options = parser.parse_args()

    if not options.tool.is_file():
        parser.error(f"no program at {options.tool}")
    kernels = suite_kernels(options.suite)
    for given, known in (
        (options.kernels, [kernel.name for kernel in kernels]),
        (options.sizes, [*SIZE_NAMES, TINY]),
        (options.compilers, list(COMPILERS)),
        (options.contenders, sorted({c.kind for k in kernels for c in contenders(options.suite, k, ["clang"])})),
    ):
        for name in set(given or ()) - set(known):
            parser.error(f"'{name}' is not one of {', '.join(known)}")
    return options


def install_peers() -> None:
    """A peer that cannot be installed is listed with the results as not measured."""
    for requirement in (HERE / "requirements.txt").read_text(encoding="utf-8").split():
        module = requirement.split("=")[0].rstrip(">").removeprefix("apache-")
        if not importlib.util.find_spec(module):
            print(f"installing {requirement}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", requirement], check=False)
    importlib.invalidate_caches()


def suite_kernels(suite: str) -> list[Kernel]:
    if suite == "auto":
        return [*auto_kernels(), *(kernel for kernel in KERNELS if kernel.group in ("founding", "image", "kernel"))]
    return list(TUTORIAL_KERNELS) if suite == "tutorial" else [*KERNELS, COPY]


def contenders(suite: str, kernel: Kernel, compilers: list[str]) -> list[Contender]:
    def compiled(*kinds: str) -> list[Contender]:
        return [Contender(kind, compiler) for compiler in compilers for kind in kinds]

    if kernel is COPY:
        return [Contender("memcpy", "gcc"), Contender("stream", "gcc")]
    if kernel.group == "auto":
        return [Contender("original", "clang"), Contender("polly", "clang"), *compiled("ours")]
    if suite == "tutorial":
        return compiled(*map(str, range(len(tutorial_steps(kernel)))))
    if suite == "auto":
        return [
            *compiled("ours", "auto"),
            *(
                Contender(kind)
                for kind in HALIDE_AUTOSCHEDULERS
                if (kernel.group, kernel.element) == ("image", "float32")
            ),
        ]
    if kernel.group == "spelling":
        return compiled("ours")
    peers = [Contender(kind) for kind in kernel.peers if kind not in WRITTEN_PEERS]
    return [*compiled("ours", "omp", *(kind for kind in kernel.peers if kind in WRITTEN_PEERS)), *peers]


def build_entries(options: argparse.Namespace, builder: Builder, kernel: Kernel, results: Results) -> list[Entry]:
    print(f"building {kernel.name}", file=sys.stderr)
    entries = []
    everyone = contenders(options.suite, kernel, options.compilers)
    original = next((c for c in everyone if c.kind in ("original", "memcpy")), Contender("omp", "gcc"))
    for size in [size for size in options.sizes if size in kernel.sizes] if options.suite == "schedules" else ["large"]:
        for contender in everyone:
            if options.contenders and contender.kind not in options.contenders:
                continue
            if (size == TINY and not contender.compiler) or (kernel.name, str(contender)) in results.failures:
                continue
            try:
                programs = (builder.program(kernel, who, size) for who in (contender, original))
                entries.append(Entry(kernel, size, contender, *programs))
            except BenchError as error:
                results.fail(kernel, contender, error)
    return entries


def main() -> int:
    if "gpu" in sys.argv[1:]:
        return gpu.main()
    options = parse_arguments()
    install_peers()
    tool = options.tool.resolve()
    builder = Builder(tool, (options.cache or tool.parent.parent / "bench-cache").resolve(), options.march)
    kernels = [kernel for kernel in suite_kernels(options.suite) if kernel.name in (options.kernels or [kernel.name])]
    cores = len(os.sched_getaffinity(0))
    thread_counts = sorted({1, cores}) if options.suite == "schedules" else [cores]
    if options.threads:
        thread_counts = [options.threads]

    results = Results()
    entries = [entry for kernel in kernels for entry in build_entries(options, builder, kernel, results)]
    if not options.build_only:
        measure(entries, thread_counts, options.rounds, builder.cache, results)
        report = Report(results, kernels, options.compilers, thread_counts)
        sections = {"schedules": report.sections, "auto": report.auto_sections, "tutorial": report.tutorial_sections}
        text = markdown(sections[options.suite](), results)
        print(text, end="")
        if options.markdown:
            options.markdown.write_text(text, encoding="utf-8")
        if options.chart:
            options.chart.write_text(chart(report), encoding="utf-8")
    return int(any(contender.split("/")[0] not in PEERS for _, contender in results.failures))


if __name__ == "__main__":
    sys.exit(main())
