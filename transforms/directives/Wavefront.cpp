// wavefront(i, j):   for i   for j   becomes   for diagonal = i + j   parallel for i
#include "transforms/directives/Step.h"

namespace loopweave {

void applyWavefront(Step &step) {
  step.defaultToOuterNest(2);
  Schedule &schedule = step.schedule;
  std::vector<int> named;
  for (const Argument &argument : step.directive.arguments)
    for (const int loop : step.loopsNamed(argument)) {
      if (contains(named, loop)) step.refuse("names '" + argument.text + "' twice");
      step.needOneCounter(loop);
      named.push_back(loop);
    }
  if (step.directive.as.size() > 1) step.refuse("makes one loop, so as(...) needs one name");

  std::map<int, int> diagonalOf;
  bool nested = false;
  for (Leaf &leaf : schedule.leaves) {
    const auto outermost = std::ranges::find_first_of(leaf.loops, named);
    if (outermost == leaf.loops.end()) continue;
    const int first = *outermost, counters = rankOut(leaf.counters);
    isl::pw_aff sum = dimension(counters, schedule.positionOf(leaf, first));
    for (const int loop : named)
      if (loop != first && contains(leaf.loops, loop)) {
        sum = sum.add(dimension(counters, schedule.positionOf(leaf, loop)));
        nested = true;
      }
    if (!diagonalOf.contains(first))
      diagonalOf[first] =
          schedule.addLoop({.name = step.directive.as.empty() ? "diagonal" : step.directive.as[0].text});
    insertLoop(schedule, leaf, indexOf(leaf.loops, first), diagonalOf[first], sum);
    for (int level = indexOf(leaf.loops, first); level < count(leaf.loops); level++)
      if (Loop &loop = schedule.loops[leaf.loops[level]]; loop.hasInheritedThreads()) loop.parallel.reset();
    schedule.loops[first].parallel = step.directive;
  }
  if (!nested) step.refuse("needs at least two loops that lie inside each other");
  step.justMade.clear();
}

} // namespace loopweave
