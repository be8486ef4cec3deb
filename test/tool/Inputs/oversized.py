"""Writes one file for each limit, which goes past it."""

from pathlib import Path

LOOP = "for (int i = 0; i < n; i++) a[i] += 1;"


def write(name: str, schedule: str, code: str = LOOP, before: str = "") -> None:
    Path(f"{name}.c").write_text(f"{before}void f(int n, float *a) {{\n#pragma weave {schedule}\n{code}\n}}\n")


def splits(count: int) -> str:
    return " ".join(f"split(i, {3 + k % 5}) as(i, j{k})" for k in range(count))


write("depth", "parallel(i0)", "".join(f"for (int i{k} = 0; i{k} < n; i{k}++)\n" for k in range(100)) + "a[i0] += 1;")
write("splits", splits(300))
write("stages", "fuse", "{\n" + f"{LOOP}\n" * 201 + "}")
write("copies", "unroll(i, 1000000000)")
write("size", "split(i, 1L << 40)")
calls = "".join(
    f"static float g{k + 1}(float x) {{ return g{k}(x) + g{k}(x + 1) + g{k}(x + 2); }}\n" for k in range(20)
)
write("calls", "parallel(i)", LOOP.replace("1", "g20(a[i])"), "static float g0(float x) { return x; }\n" + calls)
write("work", splits(22))
