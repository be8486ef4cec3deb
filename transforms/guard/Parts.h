// Where the schedule leaves the parts of a region in their order, a failed test of overlap costs only those that need
// it:
//
//   for (int part = 0; part < 2; part++)
//     if ((part != 0 || a and b lie apart) && (part != 1 || b and c lie apart)) {
//       if (part == 0) the new loops from a to b
//       if (part == 1) the new loops from b to c
//     } else the same with the original loops
#pragma once

#include "transforms/guard/Guard.h"

namespace loopweave::guard {

struct GuardedParts {
  ir::Expr counter;
  std::vector<unsigned> lines;      ///< Some of `Region::cuts`.
  std::map<int, ir::Expr> isTurnOf; ///< By statement.
  /// If set: a test has failed that all parts need. The original may then do what the model has ruled out, so it runs
  /// in one go.
  ir::Expr staysWhole = {};
};

/// Narrows the guard's tests to the parts that need them. Nothing if no part would gain.
std::optional<GuardedParts> divideIntoParts(const Region &region, const Plan &plan, const Separations &separations,
                                            Guard &guard, std::set<std::string> &taken);

} // namespace loopweave::guard
