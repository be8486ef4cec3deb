// Stores that bypass the cache. A vector loop that stores along a row gets three parts:
//
//   for x: out[x] = f(in[x])   =>   for x up to the first cache line of out: out[x] = f(in[x])
//                                   for each whole line:
//                                     prefetch in; for each lane: out_line[lane] = f(in[x]); stream out_line to out
//                                   for the rest: out[x] = f(in[x])
//
// A producer's loop over a tile only prefetches. Any other store goes through a scalar and is streamed word by word.
// Fences come wherever another thread may read next.
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code streamStores(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
