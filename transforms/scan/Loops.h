// One counter of the Plan as one `for`, or as copies of its body.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// The loop over the counter at `position`, or none if that takes one value. `isMarked` lets it have the threads and
/// lanes of the loop inside `depth` others.
ir::Code counterLoop(const ActiveLeaves &active, int depth, int position, const Context &at, bool isMarked,
                     const Body &inside);

} // namespace loopweave::scan
