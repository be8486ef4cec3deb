// A measure of work that is cheap to test at run time.
#pragma once

#include "analysis/model/Schedule.h"

namespace loopweave {

/// The extents of the box around the instances that a statement has inside its first `depth` loops. There is one box
/// for each shape among those of the statements that have the most extents of run-time length.
std::vector<std::vector<isl::pw_aff>> boxesOf(const Region &region, const std::vector<int> &statements, int depth);

} // namespace loopweave
