// Keeps the compiler from learning the value of a counter or size that is a factor of a fused product:
//
//   if (m == 37) {                 if (m + (hidden_one - 1) == 37) {
//     const int i = 5;       =>      const int i = 5 + (hidden_one - 1);
//     b[i] += i * 0.1f * m;          b[i] += i * 0.1f * m;
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

/// Runs after all other passes, on the versions together. See `Region::factors`.
ir::Code hideFactors(ir::Code code, const Region &region);

} // namespace loopweave::passes
