// The leaves that the code at hand has to run. Each counter becomes an isl parameter as its loop opens.
#pragma once

#include "analysis/model/Plan.h"

namespace loopweave::scan {

/// A leaf, and those of its points that are left.
struct ActiveLeaf {
  const Leaf *leaf = nullptr;
  isl::set points;

  /// `{ [point] -> [instance] }`
  isl::map instance() const { return slice(rank(points), 0, rankIn(leaf->counters)); }
  /// The points of those instances, not only the ones that are left.
  isl::set pointsOf(const isl::set &instances) const;
};
using ActiveLeaves = std::vector<ActiveLeaf>;

/// The values that `width` counters from `position` take, for each leaf.
std::vector<isl::set> shadows(const ActiveLeaves &active, int position, int width = 1);
/// The points at which the counters from `position` lie in `values`; leaves that have none where `known` holds go.
ActiveLeaves restricted(const ActiveLeaves &active, int position, const isl::set &values, const isl::set &known);
ActiveLeaves restricted(const ActiveLeaves &active, const isl::set &known);

/// No loop that becomes a `for` lies inside the loop at `depth`.
bool isInnermost(const Plan &plan, const ActiveLeaves &active, int depth);

/// The outputs of `{ [point] -> [values] }` as functions of the parameters; none where a point has several.
std::vector<std::optional<isl::pw_aff>> valuesAt(const ActiveLeaf &live, const isl::map &values, const isl::set &known);

} // namespace loopweave::scan
