// Drops the definitions and buffers that nothing needs, and the scopes in which nothing is declared. What is left has
// no Let and no Instance, so it can be printed.
//
//   scope: let y = 64 * yo + yi, x = lane: out[x] = 0;   =>   { const int x = lane; out[x] = 0; }
#pragma once

#include "transforms/ir/Code.h"

namespace loopweave::passes {

ir::Code simplify(ir::Code code);

} // namespace loopweave::passes
