// specialize(stride == 1):   loops   becomes   if (stride == 1) { simpler loops } else { loops }
//
// Every version is a scan of the one Plan, which has been judged for all values.
#pragma once

#include "analysis/model/Region.h"
#include "transforms/ir/Code.h"

namespace loopweave {

/// Lets the compiler see the values that parameters have where `known` holds, also on new threads.
ir::Code withFixedValues(const Region &region, const isl::set &known, ir::Code loops);

/// `version` gives the loops for the parameters in a set. Refuses a condition that no call can get to.
ir::Code specialize(const Region &region, const isl::set &known, const ir::Code &general,
                    const std::function<ir::Code(const isl::set &)> &version);

} // namespace loopweave
