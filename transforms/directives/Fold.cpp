// fold(y):   for y in 0..n  a(y)   becomes   for y in 0..n / 2 { a(y);  a(n - 1 - y); }
#include "transforms/directives/Step.h"
#include "transforms/schedule/Copies.h"

namespace loopweave {

/// The first value of these loops' counters plus the last, which a counter and its mirror image add up to.
static isl::pw_aff sumOfEnds(const Step &step, const std::vector<int> &loops) {
  std::optional<isl::set> values;
  for (const int loop : loops) {
    const isl::set all = step.schedule.iterations(loop);
    include(values, keepDims(all, rank(all) - 1, 1));
  }
  const std::optional<isl::pw_aff> first = leastOf(values.value().coalesce(), 0),
                                   last = greatestOf(values->coalesce(), 0);
  if (!first || !last || values->is_empty()) step.refuse("needs a loop with a first and a last iteration");
  return asOnePiece(first->add(*last));
}

void applyFold(Step &step) {
  Schedule &schedule = step.schedule;
  const std::vector<int> loops = step.loopsOrDefault();
  for (const int loop : loops) step.needOneCounter(loop);
  settleOrigins(schedule, step.statements());
  const isl::pw_aff ends = sumOfEnds(step, loops);
  for (const int loop : loops) {
    const Span span = schedule.leavesOf(loop);
    const int depth = schedule.depthOf(loop), position = schedule.positionOf(schedule.leaves[span.first], loop);
    const auto mirrorOf = [&](const Leaf &leaf) {
      return extend(ends, rankOut(leaf.counters)).sub(dimension(rankOut(leaf.counters), position));
    };
    std::vector<Leaf> all;
    for (const bool isMirrored : {false, true})
      for (Leaf leaf : copyLoop(schedule, loop, "", [&](const Leaf &whole) {
             const isl::pw_aff counter = dimension(rankOut(whole.counters), position);
             return isMirrored ? counter.gt_set(mirrorOf(whole)) : counter.le_set(mirrorOf(whole));
           })) {
        if (isMirrored) setCounter(leaf, position, mirrorOf(leaf));
        leaf.loops[depth] = loop;
        all.push_back(leaf);
      }
    schedule.loops[loop].tileSize = 0;
    replaceLeaves(schedule, span, all);
  }
}

} // namespace loopweave
