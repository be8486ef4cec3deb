"""The test suite. Parameters: build=DIR (default: build) and llvm=DIR, the folder of Clang and FileCheck."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import lit.formats

# lit defines these two before it runs this file.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

tests = Path(__file__).resolve().parent
build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()
llvm = Path(lit_config.params.get("llvm", "/usr/lib/llvm-22/bin"))

config.name = "Loopweave"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = {".test", ".c", ".cpp"}
config.excludes = {"Inputs", "bench", "fuzz", "support"}
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join([str(build / "bin"), str(llvm), os.environ["PATH"]])
config.environment["PYTHONPATH"] = str(tests / "support")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["OMP_WAIT_POLICY"] = "passive"
config.environment["LC_ALL"] = "C.UTF-8"

# A longer name comes before the one that it starts with.
substitutions: dict[str, list[str | Path]] = {
    "%loopweave": [build / "bin/loopweave"],
    "%plugin": [build / "lib/loopweave.so"],
    "%clangxx": [llvm / "clang++"],
    "%clang": [llvm / "clang"],
    "%python": [sys.executable],
    "%case": [sys.executable, tests / "support/case.py", "--tool", build / "bin/loopweave", "--clang", llvm / "clang"],
    "%build": [build],
    "%root": [tests.parent],
}
for name, words in substitutions.items():
    config.substitutions.append((name, shlex.join(map(str, words))))

OPTIONAL = ["ccache", "clang++-14", "distccd", "dpkg-deb", "meson", "node", "nvim", "nvptx-none-as", "valgrind"]
for program in [*OPTIONAL, "qemu-aarch64", "qemu-x86_64", "aarch64-linux-gnu-g++"]:
    if shutil.which(program):
        config.available_features.add(program)

headers = {
    "boost": Path("/usr/include/boost/multi_array.hpp"),
    "eigen": Path("/usr/include/eigen3/Eigen/Core"),
    "kokkos": Path("/usr/include/trilinos/Kokkos_Core.hpp"),
    "mdspan": llvm.parent / "include/c++/v1/mdspan",
    "opencv": Path("/usr/include/opencv4/opencv2/core.hpp"),
}
config.available_features.update(name for name, header in headers.items() if header.exists())

config.available_features.update({"fma", "avx2"} & set(Path("/proc/cpuinfo").read_text().split()))
