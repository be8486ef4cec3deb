// shear(i, j):   for i   for j   y[i + j]   becomes   for i' = i + j   for j   y[i']
#include "transforms/directives/Step.h"

namespace loopweave {

void applyShear(Step &step) {
  const std::vector<int> sheared = step.loopsNamed(step.directive.arguments[0]),
                         others = step.loopsNamed(step.directive.arguments[1]);
  const std::int64_t factor = step.size(2).value_or(1);
  for (const int loop : sheared) {
    step.needOneCounter(loop);
    for (const int index : interval(step.schedule.leavesOf(loop).first, step.schedule.leavesOf(loop).last)) {
      const Leaf &leaf = step.schedule.leaves[index];
      const auto other = std::ranges::find_first_of(leaf.loops, others);
      if (other == leaf.loops.end() || *other == loop)
        step.refuse("needs two loops that both lie around each statement of the first");
      step.needOneCounter(*other);
      shearLeaf(step.schedule, index, loop, *other, factor);
    }
  }
}

} // namespace loopweave
