// unroll(i) writes out each iteration. unroll(i, 2):   for i   for j   a(i)   becomes   for i by 2   for j { a(i); a(i
// + 1); }
#include "transforms/directives/Step.h"

namespace loopweave {

void applyUnroll(Step &step) {
  constexpr std::int64_t DefaultLanes = 8;
  Schedule &schedule = step.schedule;
  for (int loop : step.loopsOrDefault(true)) {
    const std::optional<std::int64_t> copies = step.size(1);
    if (copies ? schedule.loops[loop].isCutAtRunTime() : schedule.loops[loop].isCut()) step.needOneCounter(loop);
    if (!copies) {
      schedule.loops[loop].unrolled = step.directive;
      continue;
    }
    if (const Loop self = schedule.loops[loop]; self.vector) { // Each copy is a whole vector.
      const SplitLoops vectors = splitLoop(schedule, loop, self.lanes > 0 ? self.lanes : DefaultLanes);
      schedule.loops[vectors.inner].name.clear();
      loop = vectors.outer;
    }
    const SplitLoops made = splitLoop(schedule, loop, *copies);
    Loop &inner = schedule.loops[made.inner];
    inner.name.clear();
    inner.unrolled = step.directive;
    inner.jammed = true;
    const int group = inner.group;
    sinkLoop(schedule, made.inner, [&](const Loop &other) {
      return (other.vector && other.name.empty()) || (group >= 0 && other.group == group);
    });
  }
}

} // namespace loopweave
