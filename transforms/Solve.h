// From a Region to a Plan that the judge has passed, or to a refusal that blames a directive.
#pragma once

#include "analysis/dependence/Judge.h"
#include "transforms/directives/Directives.h"
#include "transforms/lower/Device.h"

#include <memory>

namespace loopweave {

struct Solution {
  std::unique_ptr<Region> region; ///< After `inline`, and with statements merged.
  std::unique_ptr<Dataflow> flow;
  std::vector<Applied> history;
  std::unique_ptr<Plan> lowered; ///< Before caches, kernel shapes, streams and padding.
  Plan plan = {};                ///< The one to print.
  std::optional<DevicePlan> device = {};
  GuardScouts scouts = {};                       ///< Those of a device are in its plan.
  std::unique_ptr<Separations> separations = {}; ///< What the guard has to test.
  /// Set if a vector loop carries a variable from lane to lane: the refusal that stands unless the passes can do that.
  std::optional<Diagnostic> unlessCarried = {};
};

/// Prepares a copy of the region, applies its directives, lowers the result, judges it, finishes it and audits that.
/// Throws `Refusal`.
Solution solve(const Region &region, const Options &options);

} // namespace loopweave
