"""What real code has around and between its nests, and a model does not: other kinds of loops, hooks, timers."""

from __future__ import annotations

from text import braced
from wardrobe import Wardrobe

STEPS = "p % 5"


def effect(wardrobe: Wardrobe, name: str, slot: int, update: str) -> str:
    """A call that the tool cannot follow, and that leaves its mark among the last results."""
    count = f"results[Results - {slot}]"
    body = f'{{ __asm__ volatile(""); _Pragma("omp critical(marks)") *count = {update}; }}'
    wardrobe.declare("early", f"static void {name}$(double *count, int value) {body}")
    return f"{name}$(&{count}, {{}});"


def report(wardrobe: Wardrobe, value: str) -> str:
    """Its mark depends on the order of the calls."""
    return effect(wardrobe, "report", 3, "(int)(*count * 3 + value) % 1009").format(value)


def hook(wardrobe: Wardrobe, site: str, share: float, value: str) -> list[str]:
    """An effect that only some calls of the kernel reach."""
    form = wardrobe.pick("hook", site, share, "flag nested inside pointer")
    if not form:
        return []
    call = report(wardrobe, value)
    if form == "pointer":
        wardrobe.declare("local", "void (*callback)(double *, int) = p == 4 ? report$ : 0;")
        return [f"if (callback) {call.replace('report$', 'callback')}"]
    tests = {"flag": ["p == 4"], "nested": ["m > 1", "p == 4"], "inside": ["p == 4", f"{value} % 2 == 0"]}[form]
    return [" ".join(f"if ({test})" for test in tests) + f" {call}"]


def between_stages(wardrobe: Wardrobe, site: str, directives: list[str]) -> list[str]:
    """It may add to the directives of the block."""
    if wardrobe.wears("timer", site, 0.1):
        directives += ["harmless(tick$)"] * ("harmless(tick$)" not in directives)
        return [effect(wardrobe, "tick", 4, "*count + value").format(1)]
    if "auto" in directives and wardrobe.wears("obstacle", site, 0.3):
        return [
            wardrobe.vary(
                f"obstacle {site}", ['__asm__ volatile("" ::: "memory");', "{ static int visits; visits++; }"]
            )
        ]
    return hook(wardrobe, f"after {site}", 0.1, "n")


def time_loop(wardrobe: Wardrobe, pragma: list[str], body: list[str], can_stop: bool) -> list[str]:
    """If it `can_stop`, no directive names it, and it need not have a model."""
    offloads = any("gpu" in line for line in pragma)
    stopping = " steered broken repeated" if offloads else " converging doubling"
    form = wardrobe.pick("time", "", 0.8 if offloads else 0.5, "while do" + stopping * (can_stop or offloads))
    start = ["int t = 0;", f"float steps_left = (float)({STEPS});", *pragma]
    if form == "steered":
        return [*start, *braced("while (steps_left > 0 && t < 9)", [*body, "steps_left -= 1;", "t++;"])]
    if form == "broken":
        return [*start, *braced("for (; t < 9; t++)", [*body, "if ((steps_left -= 1) <= 0) break;"])]
    if form == "repeated":
        return [*start, *braced("do", [*body, "t++;"], " while ((steps_left -= 1) > 0 && t < 9);")]
    if form == "while":
        return ["int t = 0;", *pragma, *braced(f"while (t < {STEPS})", [*body, "t++;"])]
    if form == "do":
        return ["int t = 0;", *pragma, *braced("do", body, f" while (++t < {STEPS});")]
    if form == "converging":
        stop = [report(wardrobe, "t"), f"if (t >= {STEPS}) break;"]
        return [*pragma, *braced("for (int t = 0;; t++)", [*stop, *body])]
    head = f"for (int t = 1; t < {STEPS} * 3; t *= 2)" if form else f"for (int t = 0; t < {STEPS}; t++)"
    return [*pragma, *braced(head, body)]
