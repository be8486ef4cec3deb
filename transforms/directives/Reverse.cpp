// reverse(i):   for i in 0..n   becomes   for i in n - 1 down to 0
#include "transforms/directives/Step.h"

namespace loopweave {

void applyReverse(Step &step) {
  for (const int index : step.loopsOrDefault()) {
    const Loop &loop = step.schedule.loops[index];
    if (loop.isCut() || (loop.width > 1 && loop.tileSize > 0)) step.needOneCounter(index);
    reverseLoop(step.schedule, index);
  }
}

} // namespace loopweave
