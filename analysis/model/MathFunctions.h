// The functions of the library that a vector loop can do more with than call them lane by lane.
#pragma once

#include <string_view>

namespace loopweave {

struct MathFunction {
  std::string_view name; ///< As C names the version for `double`.
  /// The N of the first glibc 2.N whose libmvec has a version within 4 units in the last place, for x86-64. With 0,
  /// vector instructions give the exact result.
  int libmvecSince = 0;
  int libmvecSinceOnArm = 0;
};

/// For any of its names: `exp`, `expf`, `__builtin_expf`, `std::exp`. Null for another function.
const MathFunction *mathFunctionNamed(std::string_view name);

} // namespace loopweave
