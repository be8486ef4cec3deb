"""Turns the results into Markdown tables: times, and ratios against the project's targets."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from build import HALIDE_AUTOSCHEDULERS
from catalog import COPY, SIZE_NAMES, TINY, Kernel
from measure import Results
from variants import tutorial_steps

PEER_TITLES = {"hand": "By hand", "intrinsics": "Intrinsics", "openblas": "OpenBLAS", "halide": "Halide", "tvm": "TVM"}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Padded, so that it reads as well in a terminal. A table without rows is left out."""
    body = list(rows)
    if not body:
        return ""
    widths = [max(len(row[column]) for row in (header, *body)) for column in range(len(header))]
    lines = (header, ["-" * width for width in widths], *body)
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x"


def ratio(theirs: float | None, ours: float | None) -> float | None:
    return theirs / ours if theirs and ours else None


def target_row(work: str, goal: float, ratios: Iterable[float | None], floor: float | None = None) -> list[list[str]]:
    """`goal` is for the geometric mean of `ratios`, and `floor` for the least of them."""
    known = [value for value in ratios if value is not None]
    if not known:
        return []
    mean, least = geometric_mean(known), min(known)
    wanted = f"{goal:g}x" + ("" if floor is None else " each" if floor == goal else f", none under {floor:g}x")
    met = mean >= goal and least >= (floor or 0)
    return [[work, wanted, times(mean), f"{least:.2f} to {max(known):.2f}", "met" if met else "**missed**"]]


TARGET_HEADER = ("Speed relative to", "Target", "Mean", "Range", "")


@dataclass(frozen=True)
class Report:
    results: Results
    kernels: Sequence[Kernel]
    compilers: Sequence[str]
    thread_counts: Sequence[int]

    def time(self, kernel: Kernel, size: str, threads: int, *contenders: str) -> float | None:
        """The best among `contenders`. A kind alone stands for that kind with any compiler."""
        names = [*contenders, *(f"{kind}/{compiler}" for kind in contenders for compiler in self.compilers)]
        runs = (self.results.get(kernel.name, size, threads, name) for name in names)
        return min((run.milliseconds for run in runs if run), default=None)

    def select(self, *names: str) -> list[Kernel]:
        return [kernel for kernel in self.kernels if kernel.group in names or kernel.name in names]

    def against(
        self, peer: str, kernels: Iterable[Kernel], sizes: Sequence[str] = SIZE_NAMES, threads: Sequence[int] = ()
    ) -> list[float | None]:
        """Our speed over the peer's in each setting. A peer in C++ is built by the same compiler."""
        return [
            ratio(self.time(*at, f"{peer}/{compiler}") or self.time(*at, peer), self.time(*at, f"ours/{compiler}"))
            for at in itertools.product(kernels, sizes, threads or self.thread_counts)
            for compiler in self.compilers
        ]

    def bandwidth(self, kernel: Kernel, threads: int, *contenders: str) -> float | None:
        """Gigabytes a second at the large size."""
        milliseconds = self.time(kernel, "large", threads, *contenders)
        if not kernel.traffic or not milliseconds:
            return None
        return kernel.traffic(*kernel.sizes["large"]) / milliseconds / 1e6

    def copy_bandwidth(self, threads: int) -> float | None:
        return self.bandwidth(COPY, threads, "memcpy", "stream")

    def between_compilers(self) -> list[float | None]:
        """The slower compiler's speed over the faster one's in each setting."""
        settings = itertools.product(self.kernels, SIZE_NAMES, self.thread_counts)
        pairs = ((self.time(*at, "ours/gcc"), self.time(*at, "ours/clang")) for at in settings)
        return [min(a, b) / max(a, b) for a, b in pairs if a and b]

    def targets(self) -> str:
        large = ("large",)
        settings = list(itertools.product(self.thread_counts, (f"ours/{compiler}" for compiler in self.compilers)))
        of_copy = [ratio(self.bandwidth(k, *at), self.copy_bandwidth(at[0])) for k in self.kernels for at in settings]
        spellings = [
            ratio(self.time(pointers, "large", *at), self.time(other, "large", *at))
            for pointers, other, at in itertools.product(self.select("blur"), self.select("spelling"), settings)
        ]
        transposed = [
            ratio(self.bandwidth(k, *at), self.copy_bandwidth(at[0]))
            for k in self.select("transpose")
            for at in settings
        ]
        founding, image = self.select("founding"), self.select("image")
        kernels = self.select("founding", "image", "kernel")
        rows = [
            *target_row("OpenBLAS: sgemm", 0.95, self.against("openblas", self.select("sgemm"))),
            *target_row(
                "OpenBLAS and a pass for bias and ReLU", 1, self.against("openblas", self.select("sgemm_relu"))
            ),
            *target_row("Halide: image pipelines", 1.3, self.against("halide", image), 0.95),
            *target_row("Halide: image pipelines, large", 1.3, self.against("halide", image, large), 0.95),
            *target_row("TVM, same schedule: fuse_split", 2, self.against("tvm-same", founding)),
            *target_row("`omp parallel for`: kernels", 3, self.against("omp", kernels)),
            *target_row(
                "`omp parallel for`: programs, large", 1.5, self.against("omp", self.select("program"), large), 1.5
            ),
            *target_row("A copy's bandwidth: kernels bound by memory", 0.9, of_copy, 0.9),
            *target_row("The same schedule by hand, large", 0.9, self.against("hand", founding, large), 0.9),
            *target_row("The same schedule by hand, 64 x 64", 0.95, self.against("hand", founding, (TINY,), (1,))),
            *target_row("Raw pointers: vectors and accessors, large", 0.95, spellings, 0.95),
            *target_row("Intrinsics and libmvec: layers", 0.95, self.against("intrinsics", self.select("layer"))),
            *target_row("Intrinsics: int8 product", 0.8, self.against("intrinsics", self.select("quantized_product"))),
            *target_row("A copy's bandwidth: transposition", 0.8, transposed),
            *target_row(
                "Halide: transposition in the cache", 0.95, self.against("halide", self.select("transpose"), ("cache",))
            ),
            *target_row("The faster compiler's build of our code", 0.87, self.between_compilers(), 0.87),
        ]
        return table(TARGET_HEADER, rows)

    def timings(self, size: str, threads: int) -> str:
        own = [f"{kind}/{compiler}" for kind in ("ours", "omp") for compiler in self.compilers]
        peers = [peer for peer in PEER_TITLES if any(self.time(k, size, threads, peer) for k in self.kernels)]
        rows = [
            [kernel.name, " ".join(map(str, kernel.sizes[size]))]
            + [number(self.time(kernel, size, threads, contender)) for contender in (*own, *peers)]
            for kernel in self.kernels
            if any(self.time(kernel, size, threads, contender) for contender in own)
        ]
        titles = [name.replace("ours", "Ours").replace("omp", "OpenMP").replace("/", ", ") for name in own]
        return table(["Kernel", "Size", *titles, *(PEER_TITLES[peer] for peer in peers)], rows)

    def memory(self) -> str:
        threads, compiler = self.thread_counts[-1], self.compilers[0]
        rows = []
        for kernel in self.kernels:
            runs = [self.results.get(kernel.name, "large", threads, f"{kind}/{compiler}") for kind in ("ours", "omp")]
            if runs[0]:
                peaks = [f"{run.megabytes:.0f}" if run else "" for run in runs]
                rows.append([kernel.name, *peaks, number(self.bandwidth(kernel, threads, "ours"))])
        if self.copy_bandwidth(threads):
            rows.append(["a copy", "", "", number(self.copy_bandwidth(threads))])
        return table(["Kernel", "Ours, peak MB", "OpenMP, peak MB", "Ours, GB/s"], rows)

    def sections(self) -> dict[str, str]:
        sections = {"Targets": self.targets()}
        for size, threads in itertools.product((*reversed(SIZE_NAMES), TINY), reversed(self.thread_counts)):
            title = f"Milliseconds, {size} size, {threads} thread{'s' * (threads > 1)}"
            sections[title] = self.timings(size, threads)
        return sections | {"Memory, large size": self.memory()}

    def auto_sections(self) -> dict[str, str]:
        threads = self.thread_counts[-1]

        def time(kernel: Kernel, *contenders: str) -> float | None:
            return self.time(kernel, "large", threads, *contenders)

        def over(kernels: Iterable[Kernel], ours: str, *theirs: str) -> list[float | None]:
            return [ratio(time(kernel, *theirs), time(kernel, ours)) for kernel in kernels]

        kernels = self.select("auto")
        targets = target_row("Polly", 2, over(kernels, "ours/clang", "polly"))
        targets += target_row("The original", 0.95, over(kernels, "ours/clang", "original"), 0.95)
        columns = ("original", "polly", "ours/clang", "ours/gcc")
        rows = [
            [kernel.name, *(number(time(kernel, column)) for column in columns)]
            + [times(*over([kernel], "ours/clang", other)) for other in columns[:2]]
            for kernel in kernels
        ]
        header = ["Kernel", "Original", "Polly", "auto, clang", "auto, gcc", "Over the original", "Over Polly"]
        tables = {"Milliseconds, kernels": table(header, rows)}

        examples = self.select("founding", "image", "kernel")
        targets += target_row("The examples' own schedules", 0.8, over(examples, "auto", "ours"))
        targets += target_row("Halide's better autoscheduler", 1, over(examples, "auto", *HALIDE_AUTOSCHEDULERS))
        rows = [
            [kernel.name, *(number(time(kernel, column)) for column in ("ours", "auto", *HALIDE_AUTOSCHEDULERS))]
            for kernel in examples
        ]
        tables["Milliseconds, examples"] = table(["Kernel", "Own schedule", "auto", *HALIDE_AUTOSCHEDULERS], rows)
        return {"Targets of auto": table(TARGET_HEADER, targets)} | tables

    def tutorial_sections(self) -> dict[str, str]:
        rows = [
            [kernel.name, str(step)]
            + [number(self.time(kernel, "large", self.thread_counts[-1], f"{step}/{cc}")) for cc in self.compilers]
            for kernel in self.kernels
            for step in range(len(tutorial_steps(kernel)))
        ]
        return {"Milliseconds, tutorial": table(["Kernel", "Step", *self.compilers], rows)}


def markdown(sections: dict[str, str], results: Results) -> str:
    """The sections that have rows, then every contender that is missing from them."""
    missing = [[*who, reason.splitlines()[0].replace("|", "\\|")] for who, reason in results.failures.items()]
    sections = sections | {"Not measured": table(["Kernel", "Contender", "Reason"], missing)}
    return "\n".join(f"### {title}\n\n{body}" for title, body in sections.items() if body)
