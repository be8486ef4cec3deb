#include "transforms/scan/Margins.h"

namespace loopweave::scan {

static void addShortWindows(const ActiveLeaf &live, int depth, int position, const Plan &plan,
                            std::vector<isl::set> &margins) {
  const Leaf &leaf = *live.leaf;
  for (int level = depth + 1; level < count(leaf.loops); level++) {
    const Loop &window = plan.loops[leaf.loops[level]];
    if (!window.unrolled || window.tileSize > 0 || window.width > 1) continue;
    const int own = plan.counterCount(leaf, level), before = own - position;
    const std::optional<std::int64_t> length = spanOf(unflatten(leaf.counters.range(), 0), own);
    const isl::map values = unflatten(keepDims(live.points, rankIn(leaf.counters) + position, before + 1), before);
    const std::optional<isl::pw_aff> first = leastOf(values), last = greatestOf(values);
    if (length && first && last)
      margins.push_back(keepDims(last->sub(*first).lt_set(constant(before, *length - 1)), 0, 1));
  }
}

static void addSkippedLoads(const ActiveLeaf &live, int position, const Context &at, std::vector<isl::set> &margins) {
  const Statement &statement = at.statementOf(live);
  for (const Access &access : statement.accesses) {
    if (access.isWrite || !access.certain || access.site < 0 || at.variableOf(access).axes.empty() ||
        isInEveryInstance(access, statement))
      continue;
    // A test of a flag or a size is the same everywhere.
    const isl::set test = access.cells.domain().gist(statement.domain);
    if (!call(isl_set_involves_dims, test.get(), isl_dim_set, 0, rank(test))) continue;
    // Apart, since a window that skips its centre skips something everywhere.
    for (const isl::basic_set &skipped : disjunctsOf(live.points.subtract(live.pointsOf(access.cells.domain()))))
      margins.push_back(keepDims(skipped, rankIn(live.leaf->counters) + position, 1));
  }
}

std::vector<isl::set> marginsOf(const ActiveLeaves &active, int depth, int position, const Context &at) {
  std::vector<isl::set> margins;
  for (const ActiveLeaf &live : active) {
    addShortWindows(live, depth, position, at.plan, margins);
    if (at.loopOf(active, depth).vector) addSkippedLoads(live, position, at, margins);
  }
  return margins;
}

} // namespace loopweave::scan
