// A picture of a tiled stage at a small size: which tile writes each element, and what its producer computes in one.
#pragma once

#include "analysis/model/Explanation.h"
#include "analysis/model/Plan.h"

namespace loopweave {

/// Nothing if no stage is tiled.
std::optional<Explanation::Picture> drawPicture(const Region &region, const Plan &plan);

} // namespace loopweave
