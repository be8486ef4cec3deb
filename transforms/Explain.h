// What `explain` shows of a solved region.
#pragma once

#include "analysis/model/Explanation.h"
#include "transforms/Solve.h"
#include "transforms/emit/SiteText.h"

namespace loopweave {

Explanation explain(const Solution &solution, const PrintedRegion &printed, const Expressions &expressions);

/// For a region whose loops stay as they are.
Explanation explainUnchanged(const Region &region, const Location &location);

} // namespace loopweave
