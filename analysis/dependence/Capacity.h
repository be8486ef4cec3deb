// The judge's sixth condition: a buffer is large enough.
#pragma once

#include "analysis/dependence/Uses.h"

namespace loopweave {

/// Whether all indices of these uses are inside the buffer, and cells that are live together have different ones.
bool holdsLiveCells(const Plan &plan, const Buffer &buffer, const std::vector<Use> &uses);

} // namespace loopweave
