// The bounds of one loop, from the values that its counter must take. Outer counters are parameters here.
#pragma once

#include "analysis/model/Relations.h"

namespace loopweave::scan {

struct Bounds {
  isl::set entry;                        ///< The loop is worth starting only for these parameters.
  std::vector<isl::pw_aff> lower, upper; ///< It runs from the greatest of `lower` to the least of `upper`.
  std::int64_t step = 1;
  isl::set visited; ///< `{ [counter] }`: holds what it runs over, which may be more than is wanted.
};

/// `all` is `{ [counter] }`. If it serves `severalLeaves`, each has a test anyway, so simple bounds beat tight ones.
Bounds boundsOf(const isl::set &all, const isl::set &known, bool severalLeaves);

/// The union of `parts` as it matters where `known` holds.
isl::set uniteWithin(const std::vector<isl::set> &parts, const isl::set &known);

/// How to cut an innermost loop so that its body needs no tests.
struct Partition {
  /// Splits it into two large parts, the values at which this is negative and the others.
  std::optional<isl::aff> divide;
  /// Otherwise: all but a few values at the edges make each of these non-negative.
  std::vector<isl::aff> steady;
};

/// `cases` are the sets within which something in the body is different from elsewhere. So are `margins`, which count
/// only where they are narrow, or take whole rows.
Partition partitionOf(const isl::set &all, const std::vector<isl::set> &cases, const std::vector<isl::set> &margins,
                      bool mayDivide);

/// The coefficient of the counter, as -1, 0 or 1.
int direction(const isl::aff &constraint);

} // namespace loopweave::scan
