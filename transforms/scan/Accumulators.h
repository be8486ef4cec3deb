// The partial results of reductions under threads and lanes.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// Builds a loop between the start and the end of its scalar reductions.
ir::Code withAccumulators(const ActiveLeaves &active, int loop, const Context &at, const Inside &inside);

/// The loops that clear a thread's array of partial results, and that hand them in.
std::pair<ir::Code, ir::Code> threadAccumulator(int buffer, const ActiveLeaf &live, const Context &at);

} // namespace loopweave::scan
