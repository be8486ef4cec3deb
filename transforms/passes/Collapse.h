// Lets a team share the iterations of a whole nest, as far down as its loops are perfectly nested and their bounds do
// not depend on each other.
//
//   for y in [0, h): omp for collapse(3)   =>   for y in [0, h): omp for collapse(2)
//     for x in [0, w)                             for x in [0, w)
//       for k in [0, x)                             for k in [0, x)
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code collapseLoops(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
