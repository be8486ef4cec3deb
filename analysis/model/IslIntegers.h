// isl keeps each coefficient in a GMP integer, and nearly all of them are tiny. The linker sends its commonest calls of
// GMP through IslIntegers.cpp, which works those out in machine words, reuses their memory, and counts the work.
#pragma once

#include <cstdint>

namespace loopweave {

/// How much more arithmetic isl may do on this thread, in words copied or pairs of words multiplied. When either falls
/// below zero, isl is aborted.
struct ArithmeticLeft {
  std::int64_t inBudget = INT64_MAX, inAllowance = INT64_MAX;
};
ArithmeticLeft &arithmeticLeft();

/// Frees the memory that this thread has kept for its next integers.
void releaseSpareIntegers();

} // namespace loopweave
