"""The OpenMP that a kernel has before it is rewritten."""

from __future__ import annotations

import reductions
from kernels import Kernel, Stage
from text import braced
from wardrobe import Wardrobe

SCHEDULES = ("static", "static", "static, 2", "dynamic", "dynamic, 3", "guided", "runtime")


def shares_all_loops(kernel: Kernel) -> bool:
    return all(stage.openmp and not stage.scalars() and not stage.outside_counters() for stage in kernel.stages)


def suits_team(kernel: Kernel) -> bool:
    """Whether all threads of a team may call it: its loops are all shared out, and it needs no shared local."""
    return shares_all_loops(kernel) and kernel.arrays() == kernel.parameters() and not kernel.swapped


def starts_team(wardrobe: Wardrobe) -> bool:
    """Whether one `omp parallel` block inside the region holds all its loops."""
    kernel = wardrobe.kernel
    return shares_all_loops(kernel) and kernel.around != "nothing" and wardrobe.wears("team block", "", 0.7)


def caller(wardrobe: Wardrobe) -> str:
    """The construct in which the kernel is called, or ""."""
    if suits_team(wardrobe.kernel) and wardrobe.wears("team", "", 0.5):
        return "team"
    reduces = any(each.is_reduction() for stage in wardrobe.kernel.stages for each in stage.statements)
    return wardrobe.pick("caller", "", 0.3 if reduces else 0.08, "critical critical single task")


def call_in(construct: str, call: str) -> list[str]:
    if construct == "critical":
        return ["#pragma omp critical", call]
    if construct == "team":
        return ["#pragma omp parallel", call]
    inside = ["#pragma omp single", *["#pragma omp task"] * (construct == "task"), call]
    return ["#pragma omp parallel", *braced("", inside)] if construct else [call]


def around(wardrobe: Wardrobe, region: list[str]) -> list[str]:
    """The region in a construct of the user's that runs it once, on the calling thread."""
    construct = wardrobe.pick("around", "", 0.08, "simd for critical master")
    once = braced("for (int once = 0; once < 1; once++)", region)
    return {
        "": region,
        "simd": ["#pragma omp simd", *once],
        "for": ["#pragma omp parallel for schedule(static)", *once],
        "critical": ["#pragma omp critical", *braced("", region)],
        "master": ["#pragma omp parallel", "#pragma omp master", *braced("", region)],
    }[construct]


def directive(wardrobe: Wardrobe, stage: Stage, spare: str, in_team: bool) -> str:
    """`spare` is an outer variable that each iteration sets before it reads, or ""."""
    site, counters = str(stage.label), stage.outside_counters()
    lasts = [scalar.name for scalar, operator in stage.scalars().items() if operator == "="]
    construct = "for" if in_team else "parallel for"
    # On lanes there is no `firstprivate`, and the combiner runs as often as the compiler likes.
    if not (lasts or counters or spare or "saturate" in stage.scalars().values()):
        lanes = wardrobe.pick("simd", site, 0.3, "also" if in_team else "also only")
        construct = {"also": f"{construct} simd", "only": "simd"}.get(lanes, construct)
    clauses = [f"private({', '.join(counters)})"] * bool(counters)
    clauses += [f"firstprivate({name}) lastprivate({name})" for name in lasts]
    if spare:
        clauses.append(f"{wardrobe.vary(f'spare {site}', ['private', 'firstprivate'])}({spare})")
    for scalar, operator in stage.scalars().items():
        if operator == "saturate":
            wardrobe.declare("early", reductions.SATURATE)
        if operator != "=":
            clauses.append(f"reduction({reductions.identifier(operator, scalar.type)} : {scalar.name})")
    if len(stage.loops) > 1 and not stage.loops[1].after and wardrobe.wears("clause", f"collapse {site}", 0.3):
        clauses.append("collapse(2)")
    if "for" in construct and wardrobe.wears("clause", f"schedule {site}", 0.5):
        # A thread of libomp may steal earlier iterations after the last, and then leaves their value in `lastprivate`.
        order = "monotonic: " * bool(lasts)
        clauses.append(f"schedule({order}{wardrobe.vary(f'schedule {site}', SCHEDULES)})")
    if "parallel" in construct and wardrobe.wears("clause", f"team {site}", 0.3):
        clauses.append(wardrobe.vary(f"team {site}", ["num_threads(2)", "if(n > 4)", "default(shared)"]))
    return " ".join(["#pragma omp", construct, *clauses])
