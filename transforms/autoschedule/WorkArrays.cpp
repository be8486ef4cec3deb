#include "transforms/autoschedule/WorkArrays.h"

#include "transforms/schedule/LoopEdits.h"

namespace loopweave::autoschedule {

/// The region stores to an element again and again, and reads only what it has stored.
static bool isRefilled(const Dataflow &flow, int variable) {
  const Variable &self = flow.region.variables[variable];
  if (self.axes.empty() || self.names.empty() || self.localDepth >= 0 || self.privatized || flow.isTemporary(variable))
    return false;
  bool refills = false, reads = false;
  for (int index = 0; index < count(flow.region.statements); index++) {
    const Statement &statement = flow.region.statements[index];
    for (int number = 0; number < count(statement.accesses); number++) {
      const Access &access = statement.accesses[number];
      if (access.variable != variable) continue;
      if (!flow.liveIn(index, number).is_empty()) return false;
      reads |= !access.isWrite;
      refills |= access.isWrite && !access.cells.is_injective() &&
                 std::ranges::count(statement.accesses, variable, &Access::variable) == 1;
    }
  }
  return refills && reads;
}

static bool isUnordered(const PreparedLoops &loops, int loop) {
  const Span span = loops.tree.leavesOf(loop);
  const int depth = loops.tree.depthOf(loop);
  for (int a = span.first; a < span.last; a++)
    for (int b = span.first; b < span.last; b++)
      if (!carriedAt(loops.tree, dependencesWithin(loops.flow, loops.tree, a, b, depth), depth).is_empty())
        return false;
  return true;
}

std::vector<int> workArrays(const Region &source, const PreparedLoops &loops) {
  std::vector<int> arrays = interval(0, count(loops.region.variables));
  std::erase_if(arrays, [&](int variable) { return !isRefilled(loops.flow, variable); });
  if (arrays.empty()) return {};
  const PreparedLoops apart(withPrivateCopies(source, arrays));
  std::vector<int> freed = loops.tree.liveLoops();
  std::erase_if(freed, [&](int loop) { return isUnordered(loops, loop) || !isUnordered(apart, loop); });
  std::erase_if(arrays, [&](int variable) {
    return std::ranges::none_of(loops.tree.leaves, [&](const Leaf &leaf) {
      return writes(loops.region.statements[leaf.statement], variable) &&
             std::ranges::find_first_of(leaf.loops, freed) != leaf.loops.end();
    });
  });
  return arrays;
}

Region withPrivateCopies(Region region, const std::vector<int> &variables) {
  for (const int variable : variables) region.variables[variable].privatized = true;
  return region;
}

} // namespace loopweave::autoschedule
