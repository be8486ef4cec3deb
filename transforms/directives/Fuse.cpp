// fuse(i, j):   for i in 0..m   for j in 0..n   becomes   for ij in 0..m * n
#include "transforms/directives/Step.h"

namespace loopweave {

static void collapse(Step &step, const std::vector<int> &nest, const std::string &defaultName) {
  for (const int index : nest) {
    const Loop &loop = step.schedule.loops[index];
    if (loop.isCut() || (loop.width > 1 && loop.tileSize > 0)) step.needOneCounter(index);
  }
  step.justMade = step.newNames({defaultName}, nest)[0];
  const int fused = nest.size() > 1 ? collapseLoops(step.schedule, nest) : nest[0];
  step.schedule.loops[fused].name = step.justMade;
}

/// The nests that the named loops make, each outermost first.
static std::vector<std::vector<int>> namedNests(const Step &step) {
  std::vector<int> named;
  for (const Argument &argument : step.directive.arguments)
    for (const int loop : step.loopsNamed(argument)) {
      if (contains(named, loop)) step.refuse("names '" + argument.text + "' twice");
      named.push_back(loop);
    }
  std::vector<std::vector<int>> nests;
  for (const Leaf &leaf : step.schedule.leaves) {
    std::vector<int> nest = leaf.loops;
    std::erase_if(nest, [&](int loop) { return !contains(named, loop); });
    if (nest.size() != step.directive.arguments.size() || contains(nests, nest)) continue;
    if (indexOf(leaf.loops, nest.back()) - indexOf(leaf.loops, nest.front()) != count(nest) - 1)
      step.refuse("needs loops that lie directly inside each other",
                  {{step.directive.location, "reorder(...) can bring them together"}});
    nests.push_back(nest);
  }
  return nests;
}

void applyFuse(Step &step) {
  const std::vector<Argument> &arguments = step.directive.arguments;
  if (arguments.empty()) {
    const std::vector<int> outermost = step.outermostLoops();
    const bool sweeps = outermost.size() == 1 && perfectNest(step.schedule, outermost[0]).size() == 1 &&
                        stagesUnder(step.region, step.pragma).size() > 1;
    if (outermost.size() > 1 || (sweeps && step.pragma.loop >= 0)) return fuseStages(step);
    step.defaultToOuterNest(INT32_MAX);
  }
  const auto loopOnly = [&](const Argument &argument) {
    return step.namesLoop(argument) && !namesStage(step.region, step.pragma, argument.text);
  };
  const auto isStage = [&](const Argument &argument) { return namesStage(step.region, step.pragma, argument.text); };
  if (std::ranges::none_of(arguments, loopOnly) && std::ranges::any_of(arguments, isStage)) return fuseStages(step);

  const std::string name = join(arguments, "", [](const Argument &argument) { return parseLoopName(argument).loop; });
  if (namedNests(step).empty()) return fuseStages(step);
  // Collapsing one nest may copy the outer loop of the next, so they are looked up anew each time.
  for (int left = count(namedNests(step)); left > 0; left--) collapse(step, namedNests(step).at(0), name);
}

} // namespace loopweave
