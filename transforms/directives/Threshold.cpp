// threshold(i, 50000): the parallel loop i starts its threads only if its nest has that many iterations.
// threshold(2000): with fewer, the region runs its original loops.
#include "transforms/directives/Step.h"
#include "transforms/schedule/Boxes.h"

namespace loopweave {

void applyThreshold(Step &step) {
  Schedule &schedule = step.schedule;
  const std::vector<Argument> &arguments = step.directive.arguments;
  if (arguments.size() == 1 && !arguments[0].isName) {
    if (schedule.threshold) step.refuse("gives the region a second threshold");
    if (hasTeamOutside(step.region)) step.refuse("cannot choose for a team that starts outside the region");
    schedule.threshold = {boxesOf(step.region, step.statements(), 0), step.size(0).value()};
    return;
  }
  if (arguments.size() < 2) step.refuse("needs a number of iterations");
  for (const int loop : step.loopsOrDefault()) {
    step.needThreadsWithout(loop, "if");
    const Span span = schedule.leavesOf(loop);
    std::vector<int> statements;
    int outside = schedule.depthOf(loop); // The loops of the source that still stand around the nest.
    for (int index = span.first; index < span.last; index++) {
      const Leaf &leaf = schedule.leaves[index];
      statements.push_back(leaf.statement);
      outside = std::min(outside, commonDepth(leaf.loops, step.region.statements[leaf.statement].loops));
    }
    schedule.loops[loop].threshold = {boxesOf(step.region, statements, outside), step.size(1).value()};
  }
}

} // namespace loopweave
