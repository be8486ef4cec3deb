// peel(j, k):   for k   for j   becomes   for k { for j < k;   for j_edge = k;   for j > k }
// peel(x):      for x: a[max(x - 2, 0)]   becomes   for x_edge < 2;   for x >= 2
#include "transforms/directives/Step.h"
#include "transforms/schedule/Borders.h"
#include "transforms/schedule/Copies.h"
#include <array>

namespace loopweave {

/// The counters of a leaf at which one loop's lies below those of all the others, or above.
static isl::set beyond(const Schedule &schedule, const Leaf &leaf, int loop, const std::vector<int> &others,
                       bool above) {
  const int counters = rankOut(leaf.counters);
  const isl::pw_aff own = dimension(counters, schedule.positionOf(leaf, loop));
  isl::set all = universe(counters);
  for (const int other : others) {
    const isl::pw_aff limit = dimension(counters, schedule.positionOf(leaf, other));
    all = all.intersect(above ? own.gt_set(limit) : own.lt_set(limit));
  }
  return all;
}

static void peel(Step &step, int loop, const std::vector<int> &named) {
  Schedule &schedule = step.schedule;
  const Span span = schedule.leavesOf(loop);
  const int depth = schedule.depthOf(loop);
  std::vector<int> outer(schedule.leaves[span.first].loops.begin(), schedule.leaves[span.first].loops.begin() + depth);
  std::erase_if(outer, [&](int each) { return !contains(named, each); });
  if (count(outer) + 1 < count(step.directive.arguments)) step.refuse("needs loops that lie around the first one");

  std::vector<Leaf> all;
  for (const int side : {-1, 0, 1}) {
    const std::vector<Leaf> part = copyLoop(schedule, loop, side == 0 ? "_edge" : "", [&](const Leaf &leaf) {
      const isl::set below = beyond(schedule, leaf, loop, outer, false),
                     above = beyond(schedule, leaf, loop, outer, true);
      return side < 0 ? below : side > 0 ? above : below.unite(above).complement();
    });
    all.insert(all.end(), part.begin(), part.end());
  }
  replaceLeaves(schedule, span, all);
}

static bool peelBorders(Step &step, int loop) {
  Schedule &schedule = step.schedule;
  const Borders borders = bordersOf(step.region, schedule, loop);
  if (borders.isEmpty()) return false;
  const Span span = schedule.leavesOf(loop);
  const std::array parts{borders.first, borders.first.unite(borders.last).complement(),
                         borders.last.subtract(borders.first)};
  std::vector<Leaf> all;
  for (const isl::set &values : parts)
    std::ranges::move(
        copyLoop(
            schedule, loop, &values == &parts[1] ? "" : "_edge",
            [&](const Leaf &leaf) {
              return slice(rankOut(leaf.counters), schedule.positionOf(leaf, loop), 1).intersect_range(values).domain();
            }),
        std::back_inserter(all));
  replaceLeaves(schedule, span, all);
  return true;
}

void applyPeel(Step &step) {
  const std::vector<Argument> &arguments = step.directive.arguments;
  std::vector<int> named;
  for (const Argument &argument : arguments)
    for (const int loop : step.loopsNamed(argument)) {
      if (contains(named, loop)) step.refuse("names '" + argument.text + "' twice");
      step.needOneCounter(loop);
      named.push_back(loop);
    }
  settleOrigins(step.schedule, step.statements());
  bool any = arguments.size() > 1;
  for (const int loop : step.loopsNamed(arguments[0]))
    if (arguments.size() > 1)
      peel(step, loop, named);
    else
      any |= peelBorders(step, loop);
  if (!any) step.refuse("comes to nothing: no subscript is clamped or wraps around at the ends of this loop");
}

} // namespace loopweave
