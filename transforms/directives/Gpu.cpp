// gpu(i, j), gpu_blocks(i), gpu_threads(j): these loops run on the device. Bare `gpu` waits for the final loops, and is
// resolved in lower/DeviceLoops.cpp.
#include "transforms/directives/Step.h"

namespace loopweave {

void applyGpu(Step &step) {
  const Directive &directive = step.directive;
  step.schedule.offloads.push_back({step.statements(), directive, step.pragma.depth});
  if (directive.name == "gpu" && directive.arguments.empty()) {
    if (step.outermostLoops().empty()) step.refuse("has no loop to work on");
    return;
  }
  const bool threads = directive.name == "gpu_threads";
  // After a split, the tiles are the blocks and the loop inside them the threads.
  std::vector<int> loops = step.loopsOrDefault(threads);
  for (int index = 1; index < count(directive.arguments); index++)
    for (const int loop : step.loopsNamed(directive.arguments[index])) loops.push_back(loop);
  for (const int index : loops) {
    Loop &loop = step.schedule.loops[index];
    if (const std::optional<Directive> &other = threads ? loop.gpuBlocks : loop.gpuThreads)
      step.refuse("names '" + loop.name + "', which " + other->spelling() + " has taken",
                  {{directive.location, "split the loop, and give one part to each"}});
    (threads ? loop.gpuThreads : loop.gpuBlocks) = directive;
  }
}

} // namespace loopweave
