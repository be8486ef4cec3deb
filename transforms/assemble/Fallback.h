// The original loops, and the allocations that move in with them because the new loops do without.
#pragma once

#include "transforms/assemble/RegionCode.h"

namespace loopweave {

/// The allocations that no region's new loops need.
std::vector<Allocation> movableAllocations(const std::vector<RegionCode> &regions);
/// Sends a call to the original if an allocation that has moved there is going to fail.
void guardSizes(RegionCode &region, const std::vector<Allocation> &moved);
/// What stays in the place of an allocation that has moved: the attempt at a size for which it fails.
std::string attemptAbsurd(const Allocation &allocation);

/// The hoisted declarations, less what has moved on into the fallback.
std::string hoistedText(const Site &site, const std::vector<Allocation> &moved);
ir::Code originalLoops(const Site &site, const std::vector<Allocation> &moved,
                       const std::optional<guard::GuardedParts> &parts);

/// Keeps the compiler from calling unused what only the original loops used.
ir::Code mentionUnused(const Region &region, const ir::Code &code, const std::vector<Allocation> &moved,
                       bool keepsOriginal);

} // namespace loopweave
