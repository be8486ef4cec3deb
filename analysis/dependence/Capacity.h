// The judge's sixth condition: a buffer is large enough.
#pragma once

#include "analysis/dependence/Uses.h"

namespace loopweave {

/// For each of the first `axes` dimensions, the `{ [out - in] }` of the pairs that `overlaps` has both ways round and
/// that agree on the dimensions before it, and maybe more. The exact sets take time that is quadratic in the map's
/// pieces.
std::vector<isl::set> mutualDistances(const isl::map &overlaps, int axes);

/// Whether all indices of these uses are inside the buffer, and cells that are live together have different ones.
bool holdsLiveCells(const Plan &plan, const Buffer &buffer, const std::vector<Use> &uses);

} // namespace loopweave
