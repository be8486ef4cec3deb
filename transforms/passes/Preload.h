// No compiler moves a load above a store that may alias it, so a GPU thread first loads for all its points:
//
//   share of 8 points:             =>   for part: a_ahead[part] = a[first + 128 * part];
//     out[point] = f(a[point]);         for part: out[first + 128 * part] = f(a_ahead[part]);
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code preload(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
