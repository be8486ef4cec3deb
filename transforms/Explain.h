// What `explain` shows of a solved region.
#pragma once

#include "analysis/model/Explanation.h"
#include "transforms/Generate.h"

namespace loopweave {

Explanation explain(const Region &source, const Solution &solution, const RegionCode &code);

/// For a region whose loops stay as they are.
Explanation explainUnchanged(const Region &region, const Location &location);

} // namespace loopweave
