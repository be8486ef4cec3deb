# Builds Loopweave without root; see docs/builds.md.
name: loopweave
channels:
  - conda-forge
dependencies:
  - clangdev=22
  - clangxx=22
  - llvmdev=22
  - llvm-openmp=22
  - isl=0.27
  - gmp
  - zlib
  - cmake>=3.25
  - ninja
