// A fused loop counts the points of the box around its counters. A tile of it becomes one flat loop where that needs no
// division for each element, and otherwise goes row by row between its first and last point.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

ir::Code fusedLoop(const ActiveLeaves &active, int depth, const Context &at, const Body &body);

} // namespace loopweave::scan
