"""tvm_pipelines.py OBJECT KERNEL SCHEDULE SIZE...: compiles one example's algorithm with TVM, for constant sizes.

SCHEDULE is `tvm` for the best schedule found, or `tvm-same` for the one that the example's pragmas give.
"""

import sys

import tvm
from tvm import s_tir, te

CPU = tvm.target.codegen.llvm_get_system_cpu()
TARGET = tvm.target.Target({"kind": "llvm", "mcpu": CPU})
LANES = 32 if tvm.target.codegen.target_has_features("avx512f", TARGET) else 16  # Two registers.


def schedule_of(*tensors: te.Tensor) -> s_tir.Schedule:
    return s_tir.Schedule(te.create_prim_func(tensors).with_attr("global_symbol", "pipeline"))


def vectorize_last(schedule: s_tir.Schedule, block: str) -> None:
    loop = schedule.get_loops(schedule.get_sblock(block))[-1]
    schedule.vectorize(schedule.split(loop, [None, LANES])[1])


def fuse_split(same: bool, m: int, n: int) -> s_tir.Schedule:
    image = te.placeholder((m, n), name="image")
    square = te.compute((m, n), lambda i, j: image[i, j] * image[i, j], name="square")
    schedule = schedule_of(image, te.compute((m, n), lambda i, j: square[i, j] + 3, name="out"))
    producer = schedule.get_sblock("square")
    if not same:
        schedule.compute_inline(producer)
    tile, _ = schedule.split(schedule.fuse(*schedule.get_loops(schedule.get_sblock("out"))), [None, 256])
    if same:
        schedule.compute_at(producer, tile)
        vectorize_last(schedule, "square")
    schedule.parallel(tile)
    vectorize_last(schedule, "out")
    return schedule


def blur(_: bool, h: int, w: int) -> s_tir.Schedule:
    image = te.placeholder((h + 2, w + 2), name="image")
    rows = te.compute((h + 2, w), lambda y, x: (image[y, x] + image[y, x + 1] + image[y, x + 2]) * (1 / 3), name="rows")
    out = te.compute((h, w), lambda y, x: (rows[y, x] + rows[y + 1, x] + rows[y + 2, x]) * (1 / 3), name="out")
    schedule = schedule_of(image, out)
    schedule.compute_inline(schedule.get_sblock("rows"))
    schedule.parallel(schedule.get_loops(schedule.get_sblock("out"))[0])
    return schedule


def convolution(_: bool, h: int, w: int) -> s_tir.Schedule:
    channels = 32
    image = te.placeholder((h + 2, w + 2, channels), name="image")
    weights, bias = te.placeholder((3, 3, channels, channels), name="weights"), te.placeholder((channels,), name="bias")
    dy, dx, c = (te.reduce_axis((0, extent)) for extent in (3, 3, channels))
    shape = (h, w, channels)
    total = te.compute(
        shape, lambda y, x, f: te.sum(image[y + dy, x + dx, c] * weights[dy, dx, c, f], axis=[dy, dx, c]), name="total"
    )
    out = te.compute(shape, lambda y, x, f: te.max(total[y, x, f] + bias[f], 0.0), name="out")
    schedule = schedule_of(image, weights, bias, out)
    row, column, filters = schedule.get_loops(schedule.get_sblock("out"))
    # A tile that does not divide the row would put a condition into the innermost loop.
    pixels = max(count for count in range(1, 7) if w % count == 0)
    (xo, xi), (fo, fi) = (
        schedule.split(column, [None, pixels]),
        schedule.split(filters, [None, LANES * (1 + (pixels < 4))]),
    )
    schedule.reorder(xo, fo, xi, fi)
    product = schedule.get_sblock("total")
    schedule.compute_at(product, fo, preserve_unit_loops=True)
    *_outer, pixel, lane, first, second, third = schedule.get_loops(product)
    schedule.reorder(first, second, third, pixel, lane)
    for unrolled, vector in ((pixel, lane), (xi, fi)):
        schedule.unroll(unrolled)
        schedule.vectorize(vector)
    schedule.parallel(row)
    schedule.decompose_reduction(product, first)
    return schedule


def main() -> None:
    output, kernel, kind, *sizes = sys.argv[1:]
    make = next(make for make in (fuse_split, blur, convolution) if make.__name__ == kernel)
    schedule = make(kind == "tvm-same", *map(int, sizes))
    tvm.tirx.build(schedule.mod, target=TARGET).write_to_file(output)


if __name__ == "__main__":
    main()
