// Turns the statements of a region into its model.
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"

namespace loopweave {

/// Fills all of the Region but `target` and `selector`. Throws `Refusal`. Either way, sets `hasUseForTests` if
/// `Extra::Tests` could give another model.
Region buildRegion(clang::Sema &sema, const RegionSyntax &syntax, const Target &target, bool *hasUseForTests = nullptr);

/// What a guard does only if the region is refused without it.
enum class Extra : std::uint8_t {
  Tests,  ///< Many safe calls may fail them: no hook runs, the sizes which bound floating-point numbers are
          ///< moderate, and the parts of one array that have run-time offsets of their own lie apart.
  Scans,  ///< Those, and a pass over each index list, which takes time.
  Scouts, ///< In place of that, a run of the subscripts that nothing bounds, which takes more.
};

/// The same with such a guard. Nothing if the region has no use for it.
std::optional<Region> buildRegionAssumingMore(clang::Sema &sema, const RegionSyntax &syntax, const Target &target,
                                              Extra extra);

} // namespace loopweave
