// Stores that bypass the cache. A vector loop that stores along a row does so a line at a time:
//
//   for x: out[x] = f(in[x])   =>   for each whole cache line of out:
//                                     prefetch in; for each lane: out_line[lane] = f(in[x]); stream out_line to out
//                                   for each side: for x in the partial line there: out[x] = f(in[x])
//
// A producer's loop over a tile only prefetches. Any other store goes through a scalar and is streamed word by word.
// Fences come wherever another thread may read next.
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code streamStores(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
