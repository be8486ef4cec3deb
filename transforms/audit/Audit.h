// Caches, kernel shapes, registers, streams and padding are added to a Plan that the judge has passed. The audit shows
// that the finished Plan does what that one does. Like the judge, it looks only at the Plans.
//
//  - The same instances run in the same order, and no counter has become concurrent or lost its partial results.
//  - A cache is filled with what its iteration needs, and just what that writes goes back. Nothing goes round it, and
//    its copies race with nothing.
//  - Where values have moved to other cells, each has one cell of its own, inside the buffer.
//  - Each cell of a buffer in registers is touched by one thread.
//  - The spare lanes of a padded loop touch only spare cells.
//  - Nothing touches an element while a streamed store to it is held back.
#pragma once

#include "analysis/dependence/Uses.h"

namespace loopweave {

/// What is wrong, if anything. It is a fault of ours, never of the schedule.
using Fault = std::optional<std::string>;

/// `registers` are the buffers whose first axis is a thread.
Fault audit(const Dataflow &flow, const Plan &judged, const Plan &finished, const std::set<int> &registers);

// The parts of `audit`.

/// The copies that fill and empty one cache.
Fault auditCache(const Dataflow &flow, const Plan &judged, const Plan &plan, int buffer);
/// A cache, or a buffer in registers.
Fault auditLayout(const Dataflow &flow, const Plan &judged, const Plan &finished, int buffer, bool inRegisters);
Fault auditPadding(const Dataflow &flow, const Plan &plan);
Fault auditStreams(const Region &region, const Plan &plan);

/// Where a use of the finished Plan went when it was judged. Null for the copies of a cache, which came later.
const Route *judgedRoute(const Region &region, const Plan &judged, const Plan &finished, const Use &use);
/// `{ [point] -> [element] }`, in the user's array or the buffer that held it then.
isl::map elementsOf(const Region &region, const Plan &judged, const Plan &finished, const Use &use);

} // namespace loopweave
