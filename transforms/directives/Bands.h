// Nests whose loops can be tiled together, once each has been skewed by those before it.
#pragma once

#include "transforms/directives/Step.h"

namespace loopweave {

/// The leaves of one nest, all of which have its `loops` loops inside `depth` others.
struct Band {
  Span leaves;
  int depth = 0, loops = 0;
};

/// What has to be added to a counter so that no dependence points backwards along it.
struct Slope {
  std::vector<int> factors;         ///< For the band's earlier counters.
  std::vector<std::int64_t> shifts; ///< For each leaf.
  int cost = 0;
};

/// Makes the loops that the directive's first arguments name one nest, wherever the first of them stands. If `work`
/// refuses a nest, it gets another in which the statements that lack a loop stand elsewhere along it.
void forEachBand(Step &step, int loops, const std::function<void(const Band &)> &work);

/// The least slope for the counter after those that `weights` has a figure for, or for minus that counter.
Slope slopeOf(const Step &step, const Band &band, const std::vector<int> &weights, bool isMirrored = false);

} // namespace loopweave
