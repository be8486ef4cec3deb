// Views whose elements lie a run-time step apart get a version for a step of one element:
//
//     out[i * step] = in[i * step];   ->   specialize(step == 1)
#pragma once

#include "transforms/cost/Sizes.h"

namespace loopweave::autoschedule {

/// Nothing if there is no such step that a pragma could name.
std::optional<Specialization> unitStrides(const Region &region, const cost::LikelySizes &likely,
                                          const Location &location);

} // namespace loopweave::autoschedule
