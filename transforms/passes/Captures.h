// Gives each thread copies of the sizes and pointers that it only reads. Clang shares them by address otherwise, and
// loads them again after each store that might reach them, which keeps loops over integers and bytes scalar.
//
//     for k                                  for k
//       team                          ->       team firstprivate(a, k, n)
//         for i: a[i * n + k] = 0;               for i: a[i * n + k] = 0;
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code captureByValue(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
