// Finds the reads of a GPU thread that may come before the work on any of its points.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// How many elements of the device's memory each point reads; at least 1.
std::int64_t loadsOfPoint(const ActiveLeaves &active, const Context &at);

/// Of the body of the loop inside `depth` others. Other points are independent of this one, so only its own stores can
/// change what it reads.
std::vector<ir::EarlyLoad> earlyLoads(const ActiveLeaves &active, int depth, const Context &at);

} // namespace loopweave::scan
