// One run of a statement: the user's text after its counters and bindings, and the copies in and out of its buffers.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

ir::Code statement(const ActiveLeaf &live, const Context &at);

/// The accesses of a leaf that store into a padded buffer.
std::vector<int> paddedStores(const ActiveLeaf &live, const Context &at);
/// Repeats the last element that a loop over a partial tile has stored in each padded buffer.
ir::Code restOfRows(const ActiveLeaves &active, const ir::LoopHead &head, const Context &at);

} // namespace loopweave::scan
