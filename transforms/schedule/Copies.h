// Parts of a loop's range as loops of their own.
#pragma once

#include "analysis/model/Schedule.h"

namespace loopweave {

/// Gives these leaves new copies of all but their first `depth` loops. The names of the copies end in `suffix`.
std::vector<Leaf> inCopiesOfLoops(LoopTree &tree, std::vector<Leaf> leaves, int depth, const std::string &suffix);

/// The same for the leaves of a loop, cut down to the counters that `kept` gives. Those with nothing left are dropped.
std::vector<Leaf> copyLoop(LoopTree &tree, int loop, const std::string &suffix,
                           const std::function<isl::set(const Leaf &)> &kept);

void replaceLeaves(LoopTree &tree, Span old, const std::vector<Leaf> &leaves);

} // namespace loopweave
