// reorder(j, i):   for i { a; for j b; }   becomes   for i a;   for j for i b;
#include "transforms/directives/Step.h"

namespace loopweave {

/// The loops that come from a cut work only from the coarsest to the finest.
static void checkCuts(const Step &step, const std::vector<int> &path) {
  for (int outer = 0; outer < count(path); outer++)
    for (int inner = outer + 1; inner < count(path); inner++) {
      const Loop &a = step.schedule.loops[path[outer]], &b = step.schedule.loops[path[inner]];
      if (a.group >= 0 && a.group == b.group && a.cutPoints < b.cutPoints) step.needOneCounter(path[outer]);
      if (b.isCutAtRunTime() && a.tileFamily == b.family) step.needOneCounter(path[inner]);
    }
}

void reorderLoops(Step &step, const std::vector<std::vector<int>> &order) {
  bool nested = false;
  for (Leaf &leaf : step.schedule.leaves) {
    std::vector<int> wanted;
    for (const std::vector<int> &named : order)
      for (const int loop : named)
        if (contains(leaf.loops, loop)) wanted.push_back(loop);
    if (wanted.size() < 2) continue;
    nested = true;
    std::vector<int> path = leaf.loops;
    auto next = wanted.begin();
    for (int &loop : path)
      if (contains(wanted, loop)) loop = *next++;
    checkCuts(step, path);
    step.schedule.permute(leaf, path);
  }
  if (!nested) step.refuse("needs at least two loops that lie inside each other");
  step.schedule.separateRuns();
}

void applyReorder(Step &step) {
  std::vector<std::vector<int>> order;
  for (const Argument &argument : step.directive.arguments) {
    const std::vector<int> loops = step.loopsNamed(argument);
    for (const std::vector<int> &earlier : order)
      if (std::ranges::find_first_of(earlier, loops) != earlier.end())
        step.refuse("names '" + argument.text + "' twice");
    order.push_back(loops);
  }
  reorderLoops(step, order);
}

} // namespace loopweave
