// Writes out the vectors of a loop that a compiler would leave scalar under `omp simd`: one with a math call, with
// arithmetic or a store under a condition, or with a value that passes from lane to lane. The loop itself stays, for
// the iterations that are left over.
//
//   simd for x in [0, w):              =>   for x in [0, x_rest) by 8:
//     if (a[x] > 0) b[x] = sqrtf(a[x])        a_lanes = *(f32x8 *)&a[x]; store_if(a_lanes > 0, b, x, sqrt(a_lanes))
//                                           simd for x in [x_rest, w): if (a[x] > 0) b[x] = sqrtf(a[x])
//
// It warns of each call that stays scalar.
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code writeVectors(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
