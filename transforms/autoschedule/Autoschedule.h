// Replaces each `auto` by ordinary directives:
//
//     #pragma weave auto          #pragma weave tile(j, i, 64, 64) parallel(jo) vectorize(ii)
//     for j  for i                for j  for i
//       b[j][i] = a[i][j];    ->    b[j][i] = a[i][j];
#pragma once

#include "analysis/model/Explanation.h"
#include "analysis/model/Options.h"
#include "analysis/model/Region.h"

#include <functional>

namespace loopweave {

struct Autoscheduled {
  /// What to rewrite. If it has no directives of the user's and nothing helps, there is none: the loops stay as they
  /// are.
  std::optional<Region> region = {};
  bool tried = false; ///< It is the last for which `attempt` returned.
  Explanation::Alternative lines = {};
  std::vector<Explanation::Alternative> alternatives = {};
  std::string obstacle = {}; ///< Why nothing helps, if so.
  std::string remedy = {};   ///< The same if something stands in the way, and otherwise what would help.
  std::vector<std::string> remarks = {};
  /// Our own faults, at the pragma. Each has cost a schedule, but none may fail the build.
  std::vector<Diagnostic> faults = {};
  std::vector<std::string> log = {}; ///< Each schedule that was weighed, with its gain or its refusal.

  void addTo(Explanation &explanation, bool dumps) const;
};

bool asksForAuto(const Region &region);

/// Patterns propose schedules, and the cost model ranks them beside the loops as they are. Keeps the best for which
/// `attempt` does not throw.
Autoscheduled chooseSchedule(const Region &region, const Options &options,
                             const std::function<void(const Region &)> &attempt);

} // namespace loopweave
