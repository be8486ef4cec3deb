// The user's own OpenMP, on a region's loops and around it.
#pragma once

#include "analysis/frontend/walk/text/Source.h"
#include "analysis/frontend/walk/values/Value.h"

namespace loopweave::walk {

/// One item of a `reduction` clause.
struct ReductionClause {
  Lvalue place;
  Reduction operation = Reduction::None;
  std::string declared = {}; ///< In place of an operation, the name from a `declare reduction`.

  /// Whether partial results of such updates are what the clause combines.
  bool admits(Reduction update) const;
};

/// The construct around the region inside which OpenMP allows no `parallel`.
std::optional<Effect> obstacleToThreads(const Source &source, const RegionSyntax &syntax);
/// The user has offloaded the code around the region.
bool runsOnDevice(const RegionSyntax &syntax);

} // namespace loopweave::walk
