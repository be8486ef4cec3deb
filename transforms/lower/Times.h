// In which iteration of a host loop the instances of a moving stage run.
#pragma once

#include "analysis/dependence/Components.h"
#include "transforms/schedule/LoopEdits.h"

namespace loopweave {

/// A stage on its way into a loop.
struct Move {
  Span stage;            ///< Its leaves: one for each statement.
  Span host;             ///< The leaves inside the loop.
  std::vector<int> path; ///< The loop, last, and those around it.
  int common = 0;        ///< How many of them are around the stage already.
  int scope = 0;         ///< An instance may run once for each iteration of the first `scope` of them.
};

struct Times {
  Labels placed;                   ///< By statement: `{ [instance] -> [counters of the path] }`.
  std::map<int, isl::set> staying; ///< What runs outside the loop.
  bool stayingRunsLast = false;    ///< A producer's rest waits for what is placed, as the tail of a recurrence does.
};

/// Each instance goes to the first iteration that needs it.
Times producerTimes(const Dataflow &flow, const LoopTree &tree, const Move &move, bool warmUp);
/// Each instance goes to the last iteration that it waits for.
Times consumerTimes(const Dataflow &flow, const LoopTree &tree, const Move &move);

} // namespace loopweave
