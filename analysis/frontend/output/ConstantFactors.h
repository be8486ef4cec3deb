// Clang fuses a product with the sum around it, unless its optimizer finds both factors constant. A schedule can show
// it constants that the original did not: a counter in a peeled iteration, a size in a special version, the value that
// an earlier stage stored. Those are made to depend on a 1 that no compiler can see.
#pragma once

#include "analysis/model/Region.h"

namespace loopweave::output {

/// Hides such start values, and lists such counters and sizes in `Region::factors`. Returns the assignments whose
/// values have yet to be multiplied by that 1: each by its statement, and the offset of its operator.
std::set<std::pair<int, unsigned>> hideConstantFactors(Region &region);

} // namespace loopweave::output
