// What lives inside one statement is no part of the model, but decides how compilers may be asked to run it:
//
//   float pick(float a, int k) { float t[3] = {a, 2 * a, 3 * a}; return t[k]; }
//
// In an `omp simd` loop that calls this, Clang gives all lanes the same `t`. On a GPU so does GCC, which there also
// loses the values of temporaries, as in `std::max(a + 1, 0)`.
#pragma once

#include "analysis/frontend/walk/statements/Draft.h"

namespace loopweave::walk {

/// Sets `hasOwnLoop` and `needsStack` of each statement. In doubt they are true.
void findStatementTraits(Memory &memory, std::vector<Draft> &drafts, bool offloaded);

} // namespace loopweave::walk
