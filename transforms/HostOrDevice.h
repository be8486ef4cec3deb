// Whether the schedule that `auto gpu` has found is worth its launches and transfers, and from what size on.
#pragma once

#include "transforms/Solve.h"

namespace loopweave {

struct DeviceVerdict {
  std::string whyHostWins = {};            ///< At every size, if it is set.
  std::optional<Directive> threshold = {}; ///< Otherwise it may win below this.
};

/// Adds the threshold, if there is one, to the directives of `solution`, which offloads `source`.
DeviceVerdict weighDevice(const Region &source, Solution &solution);

} // namespace loopweave
