// Gives a loop the threads and lanes that the Plan asks for.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// The loop inside `depth` others, with what its threads need.
ir::Code marked(const ActiveLeaves &active, int depth, const ir::LoopHead &head, const Context &at, const Body &inside);

} // namespace loopweave::scan
