// Turns the statements of a region into its model.
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"

namespace loopweave {

/// Fills all of the Region but `target` and `selector`. Throws `Refusal`.
Region buildRegion(clang::Sema &sema, const RegionSyntax &syntax, const Target &target);

} // namespace loopweave
