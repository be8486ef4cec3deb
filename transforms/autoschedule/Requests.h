// The `auto` pragmas of a region, and the region with recipes in their place.
#pragma once

#include "analysis/model/Explanation.h"
#include "transforms/autoschedule/Recipe.h"

namespace loopweave::autoschedule {

class Requests {
public:
  explicit Requests(const Region &source);

  Region base; ///< Without the word `auto`.
  std::map<int, Directive> byPragma;
  std::optional<Specialization> dense; ///< It goes with any schedule that has lanes.

  /// Whether the user has written a directive that changes loops or storage.
  bool hasUsersSchedule() const;
  bool offloads() const;
  bool isInsideAnother(int pragma) const;
  const Location &location() const { return byPragma.begin()->second.location; }

  /// Any schedule from now on starts with `privatize` of these variables.
  void privatize(const std::vector<int> &variables);

  /// Loops that cannot be offloaded are refused as they would be under `gpu`, and not left on the host.
  std::vector<Recipe> withOffloads(std::vector<Recipe> recipes) const;
  Region with(const std::vector<Recipe> &chosen) const;
  /// The lines that say the same as these recipes.
  Explanation::Alternative linesFor(const std::vector<Recipe> &chosen) const;

private:
  std::vector<Recipe> withPremise(std::vector<Recipe> recipes) const;

  std::optional<Directive> premise;
};

} // namespace loopweave::autoschedule
