"""torch_pipelines.py KERNEL SIZE...: prints PyTorch's best time in milliseconds, with the data on the GPU.

`copy` is the device's copy of so many floats, `sgemm` is cuBLAS without TF32, and the rest go through torch.compile.
"""

import importlib
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

torch: Any = importlib.import_module("torch")


def blur(image: Any) -> Any:
    rows = (image[:, :-2] + image[:, 1:-1] + image[:, 2:]) * (1 / 3)
    return (rows[:-2] + rows[1:-1] + rows[2:]) * (1 / 3)


def two_results(x: Any, y: Any) -> Any:
    inverse = 1 / torch.sqrt(x * x + y * y)
    return (x * inverse) ** 2 - (y * inverse) ** 2


def work(name: str, size: list[int]) -> Callable[[], object]:
    data = partial(torch.rand, device="cuda")
    if name == "copy":
        return partial(data(size).copy_, data(size))
    if name == "sgemm":
        torch.backends.cuda.matmul.allow_tf32 = False
        m, n, depth = size
        return partial(data(m, n).addmm_, data(m, depth), data(depth, n))
    if name == "add_concat_add":
        return partial(torch.compile(lambda a, b: 2 * torch.cat([a + b, b])), data(size), data(size))
    if name == "fuse_split":
        return partial(torch.compile(lambda a: a * a + 3), data(size))
    if name == "two_results":
        return partial(torch.compile(two_results), data(size), data(size))
    if name == "blur":
        return partial(torch.compile(blur), data(size[0] + 2, size[1] + 2))
    sys.exit("there is no PyTorch version")


def milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return 1e3 * (time.perf_counter() - start)


if __name__ == "__main__":
    timed = work(sys.argv[1], [int(word) for word in sys.argv[2:]])
    print(min(milliseconds(timed) for _ in range(30)))
