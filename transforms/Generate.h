// One region from its Plan to finished loop IR.
#pragma once

#include "transforms/Solve.h"
#include "transforms/assemble/RegionCode.h"

namespace loopweave {

/// Makes the guard, scans the Plan and runs the passes. Throws `Refusal`.
RegionCode generateCode(const Solution &solution, const Options &options, std::set<std::string> &taken);

} // namespace loopweave
