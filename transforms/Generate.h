// One region from its Plan to finished loop IR.
#pragma once

#include "transforms/Solve.h"
#include "transforms/assemble/RegionCode.h"

namespace loopweave {

/// Small calls take the original loops, unless those are left out or run anyway.
inline bool sparesSmallCalls(const Options &options) {
  return !options.verify && options.fallback != Options::Fallback::Abort;
}

/// Makes the guard, scans the Plan and runs the passes. Throws `Refusal`.
RegionCode generateCode(const Solution &solution, const Options &options, std::set<std::string> &taken);

} // namespace loopweave
