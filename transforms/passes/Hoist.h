// Takes out of each innermost loop what it does not change: a test around its body, the values that the scan has marked
// as worth it, and the user's own declarations. GCC gives up on a vector loop that declares a struct or a reference,
// and loads a member again after each store.
//
//   for x:                                const long ring_row_y = y % 3 * pitch;
//     const Tap tap = taps[y];       =>   if (0 < w) { const Tap tap = taps[y];
//     ring[y % 3 * pitch + x] = ...                    for x: ring[ring_row_y + x] = ... }
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code hoistInvariants(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
