// Finds the races that are certain in a loop which the user runs on threads: two iterations surely touch one element,
// for all sizes at which the loops are long. `a[i] = a[i + 1]` is one. `a[i] = a[i + k]` and `a[to[i]] = 0` are not.
#pragma once

#include "analysis/model/Region.h"

namespace loopweave {

struct Race {
  int variable = -1;
  Diagnostic diagnostic;
  bool wantsCopies = false; ///< It is a scalar, or each iteration writes all that it reads of it.
};

struct RaceVerdict {
  std::vector<Race> races;  ///< At most one for each variable.
  bool mayHaveMore = false; ///< Arrays with different names are taken not to overlap.
};

/// For the first loop of the region. The variables with those names are left out.
RaceVerdict findRaces(const Region &region, const std::set<std::string> &unshared);

} // namespace loopweave
