// Compilers gather the interleaved accesses of an iteration into one load and one store. Under `omp simd` they take no
// notice of another access between them, unless they can work out its distance.
//
//   a[2 * i] = x; y = a[2 * i + k]; a[2 * i + 1] = z;   runs as   y = a[2 * i + k]; a[2 * i] = x; a[2 * i + 1] = z;
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

/// A store and a later access of one iteration may meet. Both GCC and Clang can then exchange them.
bool mayReorderInterleaved(const ir::Code &body, const PassInput &input);

/// Clang also goes wrong past a store through another pointer, or under a condition.
bool mayMisleadClang(const ir::Code &body, const Region &region);

} // namespace loopweave::passes
