#include "transforms/directives/Directives.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Vocabulary.h"
#include "transforms/directives/Step.h"

namespace loopweave {

/// The other directives have changed the Region by now.
static const std::map<std::string, void (*)(Step &)> &handlers() {
  static const std::map<std::string, void (*)(Step &)> table{
      {"cache", applyCache},         {"compute_at", applyComputeAt},
      {"diamond", applyDiamond},     {"distribute", applyDistribute},
      {"dynamic", applyDynamic},     {"fold", applyFold},
      {"fuse", applyFuse},           {"gpu", applyGpu},
      {"gpu_blocks", applyGpu},      {"gpu_threads", applyGpu},
      {"isolate", applyIsolate},     {"parallel", applyParallel},
      {"peel", applyPeel},           {"prefetch", applyPrefetch},
      {"reorder", applyReorder},     {"reverse", applyReverse},
      {"shear", applyShear},         {"skew", applySkew},
      {"split", applySplit},         {"store_at", applyStoreAt},
      {"stream", applyStream},       {"threshold", applyThreshold},
      {"tile", applyTile},           {"unroll", applyUnroll},
      {"vectorize", applyVectorize}, {"wavefront", applyWavefront},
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
      if (!onlyDeclares(directive.name) && directive.name != "inline" && directive.name != "privatize")
        handlers().at(directive.name)(step);
      if (std::ranges::any_of(schedule.leaves,
                              [](const Leaf &leaf) { return rankOut(leaf.counters) > limits::LoopDepth; }))
        step.refuse("would nest loops deeper than the limit of " + std::to_string(limits::LoopDepth));
      history.push_back({step.directive, schedule});
    }
  return history;
}

} // namespace loopweave
