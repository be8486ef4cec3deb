"""halide_pipelines.py OBJECT KERNEL -march=NAME SCHEDULER [SIZE...]: compiles one example's algorithm with Halide.

SCHEDULER is `halide` for the schedule written here, or an autoscheduler, which takes the sizes as its estimates.
Sizes are given only for images beyond the caches, and stay run-time values as they are in the examples.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import halide as hl

PROCESSORS = {"-march=native": "host", "-march=x86-64-v3": "x86-64-linux-sse41-avx-avx2-fma-f16c"}
TARGET = hl.Target(f"{PROCESSORS[sys.argv[3]]}-no_asserts-no_bounds_query")
LANES = TARGET.natural_vector_size(hl.Float(32))
STRIP = 64
x, y, c, xi, yi, ci, xo, yo = (hl.Var(name) for name in ("x", "y", "c", "xi", "yi", "ci", "xo", "yo"))


@dataclass
class Pipeline:
    inputs: list[hl.ImageParam]
    out: hl.Func
    schedule: Callable[[], object]
    border: int = 0  # How much wider and higher the input is than the output.
    large_schedule: Callable[[], object] | None = None  # Where another schedule is faster beyond the caches.


def array(name: str, rank: int, element: hl.Type | None = None) -> hl.ImageParam:
    param = hl.ImageParam(element or hl.Float(32), rank, name)
    for dimension in range(rank):
        param.dim(dimension).set_min(0)
    return param


def define(name: str, variables: tuple[hl.Var, ...], value: object) -> hl.Func:
    function = hl.Func(name)
    function[variables] = value
    return function


def f32(value: float) -> hl.Expr:
    return hl.f32(value)


def strips(out: hl.Func, *rows: hl.Func, lanes: int = LANES) -> None:
    """Parallel strips of the output, with a sliding window of each of `rows`."""
    out.split(y, yo, yi, STRIP, hl.TailStrategy.GuardWithIf).parallel(yo).vectorize(x, lanes)
    for stage in rows:
        stage.store_at(out, yo).compute_at(out, yi).vectorize(x, lanes)


def chunks(out: hl.Func) -> hl.Func:
    return out.split(x, xo, xi, 32768, hl.TailStrategy.GuardWithIf).parallel(xo).vectorize(xi, 2 * LANES)


def luminance(image: hl.ImageParam) -> hl.Func:
    return define(
        "gray", (x, y), f32(0.299) * image[x, y, 0] + f32(0.587) * image[x, y, 1] + f32(0.114) * image[x, y, 2]
    )


def fuse_split() -> Pipeline:
    image = array("in", 2)
    out = define("out", (x, y), image[x, y] * image[x, y] + 3)
    return Pipeline([image], out, lambda: strips(out, lanes=2 * LANES))


def two_results() -> Pipeline:
    across, up = array("across", 1), array("up", 1)
    inverse = 1 / hl.sqrt(across[x] * across[x] + up[x] * up[x])
    cosine, sine = across[x] * inverse, up[x] * inverse
    out = define("out", (x,), cosine * cosine - sine * sine)
    return Pipeline([across, up], out, lambda: chunks(out))


def add_concat_add() -> Pipeline:
    a, b = array("a", 2), array("b", 2)
    joined = hl.select(c == 0, a[x, y] + b[x, y], b[x, y])
    out = define("out", (x, y, c), joined + joined)
    return Pipeline([a, b], out, lambda: strips(out.bound(c, 0, 2).reorder(c, x, y).unroll(c), lanes=2 * LANES))


def conversions() -> Pipeline:
    a, b = array("a", 1, hl.Int(32)), array("b", 1, hl.Int(32))
    out = define("out", (x,), hl.i32((hl.i64(a[x]) + hl.i64(b[x])) >> 1))
    return Pipeline([a, b], out, lambda: chunks(out))


def blur() -> Pipeline:
    image = array("in", 2)
    rows = define("rows", (x, y), (image[x, y] + image[x + 1, y] + image[x + 2, y]) * f32(1 / 3))
    out = define("out", (x, y), (rows[x, y] + rows[x, y + 1] + rows[x, y + 2]) * f32(1 / 3))
    return Pipeline([image], out, lambda: strips(out, rows, lanes=2 * LANES), 2, lambda: strips(out, lanes=2 * LANES))


def unsharp() -> Pipeline:
    def gaussian(tap: Callable[[int], hl.Expr]) -> hl.Expr:
        wings = (f32(weight) * (tap(3 - d) + tap(3 + d)) for d, weight in ((1, 0.213), (2, 0.109), (3, 0.045)))
        return sum(wings, f32(0.266) * tap(3))

    image = array("in", 3)
    gray = luminance(image)
    column = define("column", (x, y), gaussian(lambda d: gray[x, y + d]))
    centre = gray[x + 3, y + 3]
    ratio = define("ratio", (x, y), (2 * centre - gaussian(lambda d: column[x + d, y])) / centre)
    out = define("out", (x, y, c), ratio[x, y] * image[x + 3, y + 3, c])

    def schedule() -> None:
        strips(out.bound(c, 0, 3).reorder(c, x, y).unroll(c), gray, column)
        ratio.compute_at(out, x).vectorize(x)

    return Pipeline([image], out, schedule, 6)


def harris() -> Pipeline:
    image = array("in", 3)
    gray = luminance(image)
    falling, rising = gray[x + 2, y + 2] - gray[x, y], gray[x + 2, y] - gray[x, y + 2]
    dx = define("dx", (x, y), (falling + rising + 2 * (gray[x + 2, y + 1] - gray[x, y + 1])) * f32(1 / 12))
    dy = define("dy", (x, y), (falling - rising + 2 * (gray[x + 1, y + 2] - gray[x + 1, y])) * f32(1 / 12))

    def box(a: hl.Func, b: hl.Func) -> hl.Expr:
        first, *rest = (a[x + i, y + j] * b[x + i, y + j] for j in range(3) for i in range(3))
        return sum(rest, first)

    sxx, syy, sxy = box(dx, dx), box(dy, dy), box(dx, dy)
    out = define("out", (x, y), sxx * syy - sxy * sxy - f32(0.04) * (sxx + syy) * (sxx + syy))

    def schedule() -> None:
        strips(out, gray, dx, dy, lanes=2 * LANES)
        dx.compute_with(dy, x)

    return Pipeline([image], out, schedule, 4)


def interleaved(out: hl.Func, *rows: hl.Func) -> None:
    out.output_buffer().dim(0).set_extent(3).dim(1).set_stride(3)
    strips(out.bound(c, 0, 3).unroll(c), *rows, lanes=4 * LANES)


def sharpen() -> Pipeline:
    image = array("in", 3, hl.UInt(8))
    image.dim(0).set_extent(3).dim(1).set_stride(3)
    red, green, blue = (hl.u16(image[channel, x, y]) for channel in range(3))
    luma = define("luma", (x, y), hl.u8((77 * red + 150 * green + 29 * blue + 128) >> 8))
    rows = define("rows", (x, y), hl.u16(luma[x, y]) + 2 * hl.u16(luma[x + 1, y]) + hl.u16(luma[x + 2, y]))
    detail = hl.i16(luma[x + 1, y + 1]) - hl.i16((rows[x, y] + 2 * rows[x, y + 1] + rows[x, y + 2] + 8) >> 4)
    out = define("out", (c, x, y), hl.u8_sat(hl.i16(image[c, x + 1, y + 1]) + 2 * detail))
    return Pipeline([image], out, lambda: interleaved(out, luma, rows))


def camera() -> Pipeline:
    raw = array("raw", 2, hl.UInt(16))

    def level(across: int, down: int) -> hl.Expr:
        return hl.clamp(raw[2 * x + across, 2 * y + down], 64, 4095) - 64

    red, blue = define("red", (x, y), level(0, 0)), define("blue", (x, y), level(1, 1))
    green = define("green", (x, y), (level(1, 0) + level(0, 1) + 1) >> 1)
    r = hl.i32(9 * red[x + 1, y + 1] + 3 * (red[x, y + 1] + red[x + 1, y]) + red[x, y])
    g = hl.i32(4 * (green[x + 1, y + 1] + green[x, y + 1] + green[x + 1, y] + green[x, y]))
    b = hl.i32(blue[x + 1, y + 1] + 3 * (blue[x, y + 1] + blue[x + 1, y]) + 9 * blue[x, y])
    mixed = hl.mux(c, [27 * r - 8 * g - 3 * b, 25 * g - 4 * r - 5 * b, 26 * b - r - 9 * g])
    out = define("out", (c, x, y), hl.u8_sat(mixed >> 12))

    def schedule() -> None:
        interleaved(out, red, green, blue)
        red.compute_with(green, x)
        blue.compute_with(green, x)

    return Pipeline([raw], out, schedule)


def convolution() -> Pipeline:
    channels = 32
    image, weights, bias = array("in", 3), array("weights", 4), array("bias", 1)
    image.dim(1).set_stride(channels)
    for dimension in (1, 2, 3):
        weights.dim(dimension).set_stride((channels, channels**2, 3 * channels**2)[dimension - 1])
    r = hl.RDom([hl.Range(0, channels), hl.Range(0, 3), hl.Range(0, 3)])
    total = define("total", (c, x, y), bias[c])
    total[c, x, y] += image[r.x, x + r.y, y + r.z] * weights[c, r.x, r.y, r.z]
    out = define("out", (c, x, y), hl.max(total[c, x, y], 0))

    def schedule() -> None:
        out.output_buffer().dim(1).set_stride(channels)
        out.bound(c, 0, channels).split(c, c, ci, 2 * LANES).split(x, xo, xi, 6).reorder(ci, xi, c, xo, y)
        out.vectorize(ci).unroll(xi).parallel(y)
        total.compute_at(out, c).vectorize(c).unroll(x)
        total.update().reorder(c, x, r.x, r.y, r.z).vectorize(c).unroll(x).unroll(r.x, 2)

    return Pipeline([image, weights, bias], out, schedule)


def transpose() -> Pipeline:
    image = array("in", 2)
    block = define("block", (x, y), image[x, y])
    turned = define("turned", (x, y), block[y, x])
    out = define("out", (x, y), turned[x, y])

    def schedule() -> None:
        xt, yt = hl.Var("xt"), hl.Var("yt")
        out.tile(x, y, xo, yo, xt, yt, 64, 64).tile(xt, yt, xi, yi, 8, 8).vectorize(xi).unroll(yi).parallel(yo)
        block.compute_at(out, xt).vectorize(x).unroll(y)
        turned.compute_at(out, xt).vectorize(x).unroll(y)

    return Pipeline([image], out, schedule)


def autoschedule(pipeline: Pipeline, scheduler: str, height: int, width: int) -> None:
    hl.load_plugin(str(next(Path(hl.__file__).parent.glob(f"lib*/libautoschedule_{scheduler}.so"))))
    for target, border, rank in (
        (pipeline.inputs[0], pipeline.border, pipeline.inputs[0].dimensions()),
        (pipeline.out, 0, pipeline.out.dimensions()),
    ):
        target.set_estimates([hl.Range(0, extent) for extent in (width + border, height + border, 3)[:rank]])
    parameters = hl.AutoschedulerParams(scheduler.capitalize(), {"parallelism": str(len(os.sched_getaffinity(0)))})
    hl.Pipeline(pipeline.out).apply_autoscheduler(TARGET, parameters)


def main() -> None:
    output, kernel, _, scheduler, *sizes = sys.argv[1:]
    makers = (fuse_split, two_results, add_concat_add, conversions, blur, unsharp, harris, convolution, transpose)
    pipeline = next(make for make in (*makers, sharpen, camera) if make.__name__ == kernel)()
    for dimension in range(pipeline.out.dimensions()):
        pipeline.out.output_buffer().dim(dimension).set_min(0)
    if scheduler != "halide":
        autoschedule(pipeline, scheduler, *map(int, sizes))
    elif sizes and pipeline.large_schedule:
        pipeline.large_schedule()
    else:
        pipeline.schedule()
    pipeline.out.compile_to_object(output, pipeline.inputs, "pipeline", TARGET)


if __name__ == "__main__":
    main()
