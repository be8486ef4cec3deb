// Where data decides how far a subscript reaches, scouts find out before the region: for a device's transfers, and for
// the guard's tests of overlap.
#pragma once

#include "analysis/dependence/Separation.h"

namespace loopweave {

/// What the host runs in place of a statement, to find the elements that some sites will touch.
struct PlannedScout {
  Statement statement;
  std::set<int> watched;
  std::set<int> read = {};     ///< The accesses whose values it reads.
  std::set<int> followed = {}; ///< Their variables.
  bool mayStray = false;       ///< Where it reads an array next depends on what it has read there, perhaps too early.
  bool runsOnce = false;       ///< For all iterations of the outermost loop.
};
/// By statement.
using PlannedScouts = std::map<int, PlannedScout>;

inline bool isBounded(const isl::set &cells) {
  return cells.is_empty() || std::ranges::all_of(interval(0, rank(cells)), [&](int axis) {
           return leastOf(cells, axis) && greatestOf(cells, axis);
         });
}

class ScoutPlanner {
public:
  /// Gets the place and the reason, and throws.
  using Refuse = std::function<void(const Location &, const std::string &)>;

  explicit ScoutPlanner(const Region &region);

  bool mayEndEarly() const { return !exits.empty(); }
  /// Those of a statement's instances that run before anything could end the loops.
  isl::set beforeExits(int statement, isl::set instances) const;
  PlannedScout plan(int index, const std::vector<int> &accesses, const Refuse &refuse) const;
  /// What a scout has read must be what the loops will read.
  void keepFromStores(int statement, const PlannedScout &scout, Separations &separations) const;

private:
  bool maySeeStore(int statement, const Access &read, int variable) const;
  bool isStale(int statement, const Access &access) const;

  const Region &region;
  bool hasEffects = false;
  std::map<int, const Effect *> exits; ///< By statement.
};

/// The variables whose spans a test of overlap can take from these scouts: `scouted`, or none.
std::set<int> measuredBy(const PlannedScouts &scouts, const std::set<int> &scouted);

struct GuardScouts {
  PlannedScouts scouts = {};
  std::set<int> variables = {};
};

/// For each array that nothing else bounds. Empty unless `Region::scouting` allows all that are needed.
GuardScouts planGuardScouts(const Region &region, Separations &separations);

} // namespace loopweave
