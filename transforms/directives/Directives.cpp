#include "transforms/directives/Directives.h"

#include "analysis/model/Limits.h"
#include "transforms/directives/Step.h"

namespace loopweave {

/// `stage`, `inline`, `assume`, `scratch`, `reassociate` and `resident` have changed the Region by now.
static void alreadyApplied(Step & /*step*/) {}

static const std::map<std::string, void (*)(Step &)> &handlers() {
  static const std::map<std::string, void (*)(Step &)> table{
      {"assume", alreadyApplied},
      {"cache", applyCache},
      {"compute_at", applyComputeAt},
      {"distribute", applyDistribute},
      {"fuse", applyFuse},
      {"gpu", applyGpu},
      {"gpu_blocks", applyGpu},
      {"gpu_threads", applyGpu},
      {"inline", alreadyApplied},
      {"parallel", applyParallel},
      {"reassociate", alreadyApplied},
      {"reorder", applyReorder},
      {"resident", alreadyApplied},
      {"reverse", applyReverse},
      {"scratch", alreadyApplied},
      {"skew", applySkew},
      {"split", applySplit},
      {"stage", alreadyApplied},
      {"store_at", applyStoreAt},
      {"stream", applyStream},
      {"tile", applyTile},
      {"unroll", applyUnroll},
      {"vectorize", applyVectorize},
      {"wavefront", applyWavefront},
  };
  return table;
}

/// `collapse(2)` is `parallel(i, j)`.
static void expandCollapse(Schedule &schedule) {
  for (const int index : schedule.liveLoops()) {
    const Loop loop = schedule.loops[index];
    if (!loop.inherited || !loop.parallel || loop.inherited->collapse < 2) continue;
    const std::vector<int> nest = perfectNest(schedule, index);
    for (int level = 1; level < std::min(loop.inherited->collapse, count(nest)); level++) {
      Loop &inner = schedule.loops[nest[level]];
      inner.parallel = loop.parallel;
      inner.inherited = loop.inherited;
      inner.inherited->collapse = 1;
      std::swap(inner.vector, schedule.loops[nest[level - 1]].vector);
    }
  }
}

std::vector<Applied> applyDirectives(const Dataflow &flow) {
  const Region &region = flow.region;
  Schedule schedule = sourceSchedule(region);
  expandCollapse(schedule);
  std::vector<Applied> history;
  std::map<std::tuple<int, int, int>, std::string> justMade;
  for (const Pragma &pragma : region.pragmas)
    for (const Directive &directive : pragma.directives) {
      Step step{flow, region, schedule, pragma, directive, justMade[{pragma.loop, pragma.first, pragma.last}]};
      const auto handler = handlers().find(directive.name);
      if (handler == handlers().end()) step.refuse("is not built yet");
      if (!directive.as.empty() && !contains(std::array{"fuse", "split", "tile", "wavefront"}, directive.name))
        step.refuse("makes no loop that as(...) could name");
      handler->second(step);
      if (std::ranges::any_of(schedule.leaves,
                              [](const Leaf &leaf) { return rankOut(leaf.counters) > limits::LoopDepth; }))
        step.refuse("would nest loops deeper than the limit of " + std::to_string(limits::LoopDepth));
      history.push_back({step.directive, schedule});
    }
  return history;
}

} // namespace loopweave
