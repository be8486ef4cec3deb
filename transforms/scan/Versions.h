// Copies of a loop that spare the common case its tests: full tiles apart from partial ones, and edges peeled off.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// Builds `inside` once for full tiles and once for partial ones, if this is the place to tell them apart. That is
/// inside the last loop over tiles, or at once for the tiles known so far if `now`.
ir::Code withFullTiles(const ActiveLeaves &active, int depth, const Context &at, bool now, const Body &inside);

/// Builds the loop over the counter at `position`. An innermost one comes in parts, so that the main one has no tests
/// in it. It is cut into two large parts at most `divisions` times.
ir::Code inParts(const ActiveLeaves &active, int depth, int position, const Context &at, int divisions,
                 const Body &inside);

} // namespace loopweave::scan
