// The cycles that a core spends on one leaf when its data is in the first-level cache.
#pragma once

#include "transforms/cost/Profile.h"

namespace loopweave::cost {

struct CoreTime {
  double cycles = 0;
  bool onLanes = false; ///< By a directive, or because a compiler would put it there.
  bool waits = false;   ///< For the value of the iteration before.
};

CoreTime coreTimeOf(const Region &region, const LeafProfile &leaf);

} // namespace loopweave::cost
