// Chooses how each vector loop is put to the compiler. Clang gives all lanes one copy of an array that the body
// declares, unless the loop has a safe length. A short loop is asked for as one vector.
//
//   simd for x: { float t[4]; ... t[k] ... }   =>   simd safelen(16) for x: ...
//   simd for x in [0, 8): ...                  =>   one vector of 8 for x in [0, 8): ...
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code shapeLanes(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
