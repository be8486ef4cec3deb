// reverse(i):   for i in 0..n   becomes   for i in n - 1 down to 0
#include "transforms/directives/Step.h"

namespace loopweave {

void applyReverse(Step &step) {
  for (const int index : step.loopsOrDefault()) {
    const Loop &loop = step.schedule.loops[index];
    if (loop.isCut() || (loop.width > 1 && loop.tileSize > 0)) step.needOneCounter(index);
    for (Leaf &leaf : step.schedule.leaves) {
      if (!contains(leaf.loops, index)) continue;
      const int counters = rankOut(leaf.counters), first = step.schedule.positionOf(leaf, index);
      // The iterations of a tile keep their range.
      const isl::pw_aff last = constant(counters, std::max<std::int64_t>(loop.tileSize - 1, 0));
      for (int position = first; position < first + loop.width; position++)
        setCounter(leaf, position, last.sub(dimension(counters, position)));
    }
  }
}

} // namespace loopweave
