// Walks the Plan's loop tree once. Each counter turns into an isl parameter as its loop opens; what a leaf's set then
// says beyond the loops' bounds becomes a test around the statement.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// The loops and statements inside `depth` loops.
ir::Code nodes(const ActiveLeaves &active, int depth, const Context &at);

} // namespace loopweave::scan
