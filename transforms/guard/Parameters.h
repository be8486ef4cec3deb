// The declarations that come before the guard: the region's preamble, its parameters, and the scans that some need.
#pragma once

#include "analysis/model/Region.h"
#include "transforms/ir/Code.h"

namespace loopweave::guard {

std::vector<ir::Definition> defineParameters(const Region &region);

} // namespace loopweave::guard
