#include "analysis/model/Region.h"

#include <algorithm>

namespace loopweave {

bool isInEveryInstance(const Access &access, const Statement &statement) {
  return statement.domain.is_subset(access.cells.domain());
}

bool haveOtherOwners(const Variable &a, const Variable &b) {
  return a.owner != 0 && b.owner != 0 && a.owner != b.owner;
}

bool haveOtherTypes(const Variable &a, const Variable &b) {
  return !a.aliasClass.empty() && !b.aliasClass.empty() && a.aliasClass != b.aliasClass;
}

bool mayRestOnPromise(const Region &region, int a, int b) {
  const auto promises = [](const SourceLoop &loop) { return loop.openmp && loop.openmp->promisesIndependence; };
  const auto dependsOnData = [&](const Statement &statement) {
    return std::ranges::any_of(statement.accesses, [&](const Access &access) {
      return (access.variable == a || access.variable == b) && !access.certain && !access.cells.is_single_valued();
    });
  };
  return std::ranges::any_of(region.loops, promises) && std::ranges::any_of(region.statements, dependsOnData);
}

} // namespace loopweave
