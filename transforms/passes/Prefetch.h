// Starts each iteration with a copy of the loops that a later one will run, cut down to the addresses that they read.
//
//   for y: prefetch(a, y)        for y:
//     for x:               =>      if (y + 1 < h) for x by 16: prefetch a[(y + 1) * w + x]
//       ... a[y * w + x]           for x: ... a[y * w + x]
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code addPrefetches(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
