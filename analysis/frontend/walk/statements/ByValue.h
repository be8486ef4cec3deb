// `std::max` and its kin take references. In an `omp simd` loop GCC gives each lane a copy in memory of whatever has
// its address taken, and then often leaves the loop scalar. So vector loops call them through a lambda:
//
//   const auto max_of = [](float a, float b) { return ::std::max(a, b); };
//   ...
//   c[j] = max_of(c[j] + bias[j], 0.0f);
#pragma once

#include "analysis/frontend/walk/statements/Draft.h"

namespace loopweave::walk {

/// Marks such calls on floating-point numbers in the statement's own text, and adds their lambdas to the preamble.
void callByValue(Memory &memory, Draft &draft);

} // namespace loopweave::walk
