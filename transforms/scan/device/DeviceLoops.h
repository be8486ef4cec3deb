// The loops over blocks and threads, and what the threads of a block share.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

struct Spread {
  ir::LoopHead head;
  ir::Code body;
  bool fillsBlocks = false; ///< Each iteration should have a thread of its own.
};

/// A loop over blocks or threads, which starts a kernel unless it is in one.
ir::Code deviceLoop(const ActiveLeaves &active, int depth, const Context &at,
                    const std::function<Spread(const Context &)> &build);
/// The body of a loop over blocks, after what its threads share.
ir::Code inBlock(int loop, const Context &at, const Inside &inside);

/// Each iteration of the loop inside `depth` others is over quickly.
bool isBrief(const ActiveLeaf &live, int depth, const Context &at);

} // namespace loopweave::scan
