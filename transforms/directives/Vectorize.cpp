// vectorize(x, 8): the iterations of x run on SIMD lanes. The lanes find their place in lower/Lanes.cpp.
#include "transforms/directives/Step.h"

namespace loopweave {

void applyVectorize(Step &step) {
  constexpr std::int64_t MostLanes = 1024;
  std::vector<int> loops = step.loopsOrDefault(true);
  if (step.size(1).value_or(0) > MostLanes)
    step.refuse("asks for more than the limit of " + std::to_string(MostLanes) + " lanes");
  for (const Stage &stage : pulledStages(step))
    for (const int loop : step.loopsAround(stage.statements(), parseLoopName(step.directive.arguments[0]).loop))
      loops.push_back(loop);
  for (const int index : loops) {
    Loop &loop = step.schedule.loops[index];
    if (loop.isCut()) step.needOneCounter(index);
    loop.vector = step.directive;
    loop.lanes = step.size(1).value_or(0);
  }
}

} // namespace loopweave
