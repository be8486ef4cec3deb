// parallel(i): the iterations of i run on OpenMP threads.
#include "transforms/directives/Step.h"

namespace loopweave {

void applyParallel(Step &step) {
  std::vector<int> loops = step.loopsOrDefault();
  for (int index = 1; index < count(step.directive.arguments); index++)
    for (const int loop : step.loopsNamed(step.directive.arguments[index])) loops.push_back(loop);

  std::vector<Loop> &all = step.schedule.loops;
  for (const int index : loops) {
    // The user's own parallel loop in this nest hands over its clauses.
    const Span span = step.schedule.leavesOf(index);
    for (int leaf = span.first; leaf < span.last; leaf++)
      for (int level = step.pragma.depth; level < count(step.schedule.leaves[leaf].loops); level++) {
        Loop &other = all[step.schedule.leaves[leaf].loops[level]];
        if (!other.hasInheritedThreads()) continue;
        all[index].inherited = other.inherited;
        other.parallel.reset();
      }
    all[index].parallel = step.directive;
  }
}

} // namespace loopweave
