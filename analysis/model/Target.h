// The language and machine that the output is for.
#pragma once

#include <cstdint>
#include <string>

namespace loopweave {

constexpr std::int64_t CacheLine = 64;
/// The threads of a GPU that run in step.
constexpr std::int64_t Warp = 32;
/// A loop up to this long gains from a constant trip count, and as a vector loop can be held in registers.
constexpr std::int64_t ShortLoop = 64;
/// With a constant trip count of up to about this, compilers leave no loop once they have vectorized and unrolled it.
constexpr std::int64_t UnrolledLoop = 256;
/// Where `vectorize` names no number and one is needed.
constexpr std::int64_t DefaultLanes = 16;

struct Target {
  bool isCxx = true;
  int standard = 2020;                    ///< The year.
  std::string wideType = "long";          ///< A signed type of 64 bits.
  std::string sizeType = "unsigned long"; ///< An unsigned type as wide as a pointer.
  std::string architecture;               ///< `x86_64`, `aarch64`
  bool hasOpenMP = false;                 ///< The flags turn it on.
  bool mayFuse = false;                   ///< They let the compiler fuse multiplications and additions as it pleases.
  bool setsErrno = true;                  ///< So do math functions, which keeps compilers from vectorizing `sqrt`.
  bool picksProcessor = false;            ///< A function may be compiled for another processor than the flags name.
  int longBytes = 8, pointerBytes = 8;
  int vectorBytes = 16;
  int vectorRegisters = 16;
  std::int64_t level1Bytes = 32768, level2Bytes = 524288; ///< Data caches of one core.

  /// Holds addresses in the guard. It has 64 bits on any target, so that the end of a range does not wrap around.
  std::string addressType() const { return "unsigned " + wideType; }
};

} // namespace loopweave
