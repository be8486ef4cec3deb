// distribute(i):   for i { a; b; }   becomes   for i a;   for i b;
#include "transforms/directives/Step.h"

namespace loopweave {

void applyDistribute(Step &step) {
  bool changed = false;
  for (const int named : step.loopsOrDefault()) {
    // A body that is one loop around several statements comes apart from the inside out.
    std::vector<int> nest = perfectNest(step.schedule, named);
    while (!nest.empty()) {
      const std::vector<std::vector<int>> parts = separableParts(step.flow, step.schedule, nest.back());
      distributeLoop(step.schedule, nest.back(), parts);
      changed |= nest.back() == named && parts.size() > 1;
      nest.pop_back();
    }
  }
  if (!changed) step.refuse("comes to nothing: the loop has no two statements that can run apart");
}

} // namespace loopweave
