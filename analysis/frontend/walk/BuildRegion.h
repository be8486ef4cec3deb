// Turns the statements of a region into its model.
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"

namespace loopweave {

/// Fills all of the Region but `target` and `selector`. Throws `Refusal`.
Region buildRegion(clang::Sema &sema, const RegionSyntax &syntax, const Target &target);

/// The same under further tests in the guard, which many safe calls may fail: that no hook runs, and that the sizes
/// which bound floating-point numbers are moderate. Nothing if the region has no use for them.
std::optional<Region> buildRegionAssumingMore(clang::Sema &sema, const RegionSyntax &syntax, const Target &target);

} // namespace loopweave
