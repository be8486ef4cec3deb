// dynamic(i): a thread takes the next iteration of the parallel loop i when it has finished one.
#include "transforms/directives/Step.h"

namespace loopweave {

void applyDynamic(Step &step) {
  for (const int loop : step.loopsOrDefault()) {
    step.needThreadsWithout(loop, "schedule");
    step.schedule.loops[loop].isDynamic = true;
  }
}

} // namespace loopweave
