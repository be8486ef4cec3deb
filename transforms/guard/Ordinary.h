// A guard also passes calls that are safe only because a loop has one iteration, or none, such as those with a negative
// halo. New loops that serve these too can be far more intricate.
#pragma once

#include "analysis/model/Plan.h"
#include "transforms/guard/Guard.h"

namespace loopweave::guard {

/// Where that makes the plan much simpler, sends such calls to the original loops, and drops what only they would run.
Plan forOrdinaryCalls(const Region &region, Plan plan, Guard &guard);

} // namespace loopweave::guard
