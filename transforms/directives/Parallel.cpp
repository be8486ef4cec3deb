// parallel(i): the iterations of i run on OpenMP threads.
#include "transforms/directives/Step.h"

namespace loopweave {

void applyParallel(Step &step) {
  std::vector<int> loops = step.loopsOrDefault();
  for (int index = 1; index < count(step.directive.arguments); index++)
    for (const int loop : step.loopsNamed(step.directive.arguments[index])) loops.push_back(loop);

  std::vector<Loop> &all = step.schedule.loops;
  const std::vector<Loop> before = all;
  std::set<std::pair<int, int>> handedOver; // By leaf and loop.
  for (const int index : loops) {
    // The user's own parallel loop in this nest hands over its clauses, to each outermost loop that takes its place.
    const Span span = step.schedule.leavesOf(index);
    for (int leaf = span.first; leaf < span.last; leaf++)
      for (int level = step.pragma.depth; level < count(step.schedule.leaves[leaf].loops); level++) {
        const int other = step.schedule.leaves[leaf].loops[level];
        if (!before[other].hasInheritedThreads() || !handedOver.emplace(leaf, other).second) continue;
        all[index].inherited = before[other].inherited;
        if (all[other].hasInheritedThreads()) all[other].parallel.reset();
      }
    all[index].parallel = step.directive;
  }
}

} // namespace loopweave
