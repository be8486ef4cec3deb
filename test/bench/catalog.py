"""The kernels of the benchmark: their sizes, their peers, and the targets that each counts towards."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples"
TUTORIAL = HERE.parent.parent / "docs" / "tutorial.md"

Size = tuple[int, ...]

# `cache` fits the second or third level, `ragged` fits no tile, and `large` is far beyond the caches.
SIZE_NAMES = ("cache", "ragged", "large")
TINY = "tiny"


@dataclass(frozen=True)
class Kernel:
    """One program in examples/."""

    file: str
    sizes: Mapping[str, Size]
    group: str = "kernel"
    element: str = "float32"
    # The counters of the loops that the baseline puts under `omp parallel for`.
    parallel: tuple[str, ...] = ()
    peers: tuple[str, ...] = ()
    # The arguments of a Halide or TVM pipeline: each pointer's extents in terms of the sizes, outermost first.
    shapes: Mapping[str, str] = field(default_factory=dict)
    # For a kernel bound by memory, the bytes that it has to read and write.
    traffic: Callable[..., int] | None = None

    @property
    def name(self) -> str:
        return Path(self.file).stem

    @property
    def path(self) -> Path:
        return EXAMPLES / self.file


def sizes(cache: Size, ragged: Size, large: Size, tiny: Size | None = None) -> dict[str, Size]:
    return dict(zip(SIZE_NAMES, (cache, ragged, large), strict=True)) | ({TINY: tiny} if tiny else {})


BLUR_SIZES = sizes((512, 512), (1021, 1531), (4096, 4096))
COLOUR_SIZES = sizes((256, 512), (613, 1021), (2560, 3072))
ROW_SIZES = sizes((64, 1024), (1021, 781), (4096, 4096))
LINE_SIZES = sizes((131072,), (1000003,), (12000000,), (4096,))

KERNELS = (
    Kernel(
        "fuse_split.cpp",
        sizes((256, 500), (1021, 1531), (4096, 4000), (64, 64)),
        "founding",
        parallel=("i",),
        peers=("hand", "halide", "tvm", "tvm-same"),
        shapes={"in": "m, n", "out": "m, n"},
        traffic=lambda m, n: 8 * m * n,
    ),
    Kernel(
        "two_results.cpp",
        LINE_SIZES,
        "founding",
        parallel=("i",),
        peers=("hand", "halide"),
        shapes={"x": "n", "y": "n", "out": "n"},
        traffic=lambda n: 12 * n,
    ),
    Kernel(
        "add_concat_add.cpp",
        sizes((128, 512), (509, 1531), (2048, 4096), (64, 64)),
        "founding",
        parallel=("i",),
        peers=("hand", "halide"),
        shapes={"a": "m, n", "b": "m, n", "out": "2, m, n"},
        traffic=lambda m, n: 16 * m * n,
    ),
    Kernel(
        "conversions.cpp",
        LINE_SIZES,
        "founding",
        element="int32",
        parallel=("i",),
        peers=("hand", "halide"),
        shapes={"a": "n", "b": "n", "out": "n"},
        traffic=lambda n: 12 * n,
    ),
    Kernel(
        "tiled_relu.cpp",
        sizes((256, 512, 16), (1021, 1531, 13), (6144, 4096, 16), (64, 64, 16)),
        "founding",
        parallel=("i0", "i"),
        peers=("hand",),
    ),
    Kernel(
        "blur.cpp",
        BLUR_SIZES,
        "image",
        parallel=("y",),
        peers=("halide", "tvm"),
        shapes={"in": "h + 2, w + 2", "out": "h, w"},
        traffic=lambda h, w: 8 * h * w,
    ),
    Kernel(
        "unsharp.cpp",
        COLOUR_SIZES,
        "image",
        parallel=("y",),
        peers=("halide",),
        shapes={"in": "3, h + 6, w + 6", "out": "3, h, w"},
        traffic=lambda h, w: 24 * h * w,
    ),
    Kernel(
        "harris.cpp",
        COLOUR_SIZES,
        "image",
        parallel=("y",),
        peers=("halide",),
        shapes={"in": "3, h + 4, w + 4", "out": "h, w"},
    ),
    Kernel(
        "sharpen.cpp",
        sizes((256, 512), (613, 1021), (4096, 6144)),
        "image",
        element="uint8",
        parallel=("y",),
        peers=("halide",),
        shapes={"in": "h + 2, w + 2, 3", "out": "h, w, 3"},
    ),
    Kernel(
        "camera.cpp",
        COLOUR_SIZES,
        "image",
        element="uint8",
        parallel=("y",),
        peers=("halide",),
        shapes={"raw": "2 * h + 2, 2 * w + 2", "out": "h, w, 3"},
    ),
    Kernel("gelu.cpp", sizes((65536,), (1000003,), (12000000,)), "layer", parallel=("i",), peers=("intrinsics",)),
    Kernel("softmax.cpp", ROW_SIZES, "layer", parallel=("i",), peers=("intrinsics",)),
    Kernel("layer_norm.cpp", ROW_SIZES, "layer", parallel=("i",), peers=("intrinsics",)),
    Kernel(
        "quantized_product.cpp",
        sizes((256, 64), (1021, 43), (32768, 128)),
        parallel=("i",),
        peers=("intrinsics",),
    ),
    Kernel(
        "sgemm.cpp",
        sizes((384, 384, 384), (701, 757, 523), (1536, 1536, 1536)),
        parallel=("i",),
        peers=("openblas",),
    ),
    Kernel(
        "sgemm_relu.cpp",
        sizes((384, 384, 256), (701, 757, 523), (4608, 3072, 256)),
        parallel=("i",),
        peers=("openblas",),
    ),
    Kernel(
        "convolution.cpp",
        sizes((48, 48), (101, 127), (512, 768)),
        parallel=("y",),
        peers=("halide", "tvm"),
        shapes={"in": "h + 2, w + 2, 32", "weights": "3, 3, 32, 32", "bias": "32", "out": "h, w, 32"},
    ),
    Kernel(
        "transpose.cpp",
        sizes((256, 512), (1021, 1531), (4096, 4000)),
        parallel=("j",),
        peers=("halide",),
        shapes={"in": "m, n", "out": "n, m"},
        traffic=lambda m, n: 8 * m * n,
    ),
    Kernel("heat2d.cpp", sizes((16, 400), (13, 1021), (16, 4000)), parallel=("y",)),
    Kernel("heat3d.cpp", sizes((16, 56), (13, 101), (8, 250)), parallel=("z",)),
    Kernel("shallow_water.c", sizes((256, 256), (509, 613), (2000, 2000)), "program"),
    Kernel("lattice_boltzmann.cpp", sizes((256, 128), (509, 307), (1500, 1100)), "program"),
    Kernel("image_filters.cpp", sizes((512, 256), (1021, 613), (4000, 3000)), "program", parallel=("y",)),
    Kernel("separable_layer.cpp", sizes((64, 96), (211, 307), (800, 960)), "program"),
    Kernel("blur_vectors.cpp", BLUR_SIZES, "spelling", parallel=("y",)),
    Kernel("blur_accessors.cpp", BLUR_SIZES, "spelling", parallel=("y",)),
)

TUTORIAL_KERNELS = (
    Kernel("sgemm.cpp", {"large": (768, 768, 768)}, "tutorial"),
    Kernel("blur.cpp", BLUR_SIZES, "tutorial"),
)

# What the machine's memory can do, measured in the same run.
COPY = Kernel("copy", {"large": (16000000,)}, "copy", traffic=lambda n: 8 * n)


def auto_kernels() -> list[Kernel]:
    """Every program in examples/auto, at its default size."""
    kernels = []
    for path in sorted((EXAMPLES / "auto").glob("*.cpp")):
        text = path.read_text(encoding="utf-8")
        element = "float64" if "sizeof(double)" in text else "int32" if "sizeof(int)" in text else "float32"
        kernels.append(Kernel(f"auto/{path.name}", {"large": ()}, "auto", element))
    return kernels
