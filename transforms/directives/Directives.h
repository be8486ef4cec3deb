// Applies a region's pragmas to its loops.
#pragma once

#include "analysis/dependence/Dataflow.h"

namespace loopweave {

struct Applied {
  Directive directive; ///< With the arguments that it chose.
  Schedule schedule;   ///< After it.
};

/// The schedule after each directive that changes it, in order. Legality is not looked at.
std::vector<Applied> applyDirectives(const Dataflow &flow);

} // namespace loopweave
