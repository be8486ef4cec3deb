// Writes into an Instance what the passes need to know of its accesses.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

void describeAccesses(const ActiveLeaf &live, const Context &at, ir::Instance &instance);

/// Some store of the Plan bypasses the cache.
bool hasStreams(const Plan &plan);

} // namespace loopweave::scan
