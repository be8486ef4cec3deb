#include "analysis/model/Relations.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave {

/// The instances that store something, if they are known and the others do nothing at all.
static std::optional<isl::set> busyInstances(const Region &region, const Statement &statement) {
  if (statement.loops.size() < 2 || !statement.effects.empty() || statement.callsHarmless ||
      !statement.declares.empty())
    return std::nullopt;
  std::optional<isl::set> busy;
  for (const Access &access : statement.accesses) {
    if (access.isChecked || (access.isWrite && !region.variables[access.variable].axes.empty())) return std::nullopt;
    if (access.isWrite) include(busy, access.cells.domain());
  }
  return busy;
}

void dropIdleInstances(Region &region) {
  for (Statement &statement : region.statements) {
    const std::optional<isl::set> all = busyInstances(region, statement);
    if (!all || statement.domain.is_subset(*all)) continue;
    const isl::set busy = all->coalesce();
    const int last = rank(busy) - 1;
    // A test that picks single iterations leaves no loop.
    if (busy.n_basic_set() != 1 || busy.involves_locals() || unflatten(busy, last).is_single_valued() ||
        !call(isl_set_involves_dims, busy.gist(statement.domain).get(), isl_dim_set, last, 1))
      continue;
    statement.domain = busy;
    for (Access &access : statement.accesses) {
      access.cells = access.cells.intersect_domain(busy);
      access.crossing = access.crossing.intersect_domain(busy);
    }
  }
}

} // namespace loopweave
