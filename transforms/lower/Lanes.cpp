#include "transforms/lower/Lower.h"

namespace loopweave {

bool crossesLanes(const Dataflow &flow, const LoopTree &tree, const std::vector<int> &from, const std::vector<int> &to,
                  int depth) {
  for (const int a : from)
    for (const int b : to)
      if (!carriedAt(tree, dependencesWithin(flow, tree, a, b, depth), depth).is_empty()) return true;
  return false;
}

static void moveLanesInward(const Dataflow &flow, Schedule &schedule, int index) {
  constexpr std::int64_t DefaultLanes = 16;
  const Loop loop = schedule.loops[index];
  const std::optional<std::int64_t> trips = schedule.tripCount(index);
  const bool oneVector = trips && *trips <= (loop.lanes > 0 ? loop.lanes : ShortLoop);
  const bool innermost = isInnermost(schedule, index);
  const Span span = schedule.leavesOf(index);
  const std::vector<int> body = interval(span.first, span.last);
  // With a number of lanes, a dependence at least that long does no harm.
  if (innermost && (loop.lanes == 0 || oneVector || !crossesLanes(flow, schedule, body, body, schedule.depthOf(index))))
    return;
  if (!oneVector || loop.parallel) {
    index = splitLoop(schedule, index, loop.lanes > 0 ? loop.lanes : DefaultLanes).inner;
    schedule.loops[index].name.clear();
  }
  if (!innermost)
    sinkLoop(schedule, index, [&](const Loop &other) { return loop.group >= 0 && other.group == loop.group; });
}

static void separateLaneLoops(const Dataflow &flow, Schedule &schedule, int index) {
  const int depth = schedule.depthOf(index);
  if (schedule.children(schedule.leavesOf(index), depth + 1).size() < 2) return;
  std::vector<std::vector<int>> groups;
  for (const std::vector<int> &part : separableParts(flow, schedule, index)) {
    if (groups.empty() || crossesLanes(flow, schedule, groups.back(), part, depth)) groups.emplace_back();
    groups.back().insert(groups.back().end(), part.begin(), part.end());
    std::ranges::sort(groups.back());
  }
  if (groups.size() > 1) distributeLoop(schedule, index, groups);
}

void arrangeLanes(const Dataflow &flow, Schedule &schedule) {
  std::set<int> moved; // Sinking one loop copies those that it passes, so the tree is read anew each time.
  for (bool again = true; again;) {
    again = false;
    for (const int index : schedule.liveLoops()) {
      const Loop &loop = schedule.loops[index];
      const bool usersOwn = loop.vector && loop.vector->name.starts_with("omp") && !isInnermost(schedule, index);
      if (!loop.vector || usersOwn || !moved.insert(index).second) continue;
      const int known = count(schedule.loops), family = loop.family;
      moveLanesInward(flow, schedule, index);
      for (int made = known; made < count(schedule.loops); made++)
        if (schedule.loops[made].family == family || schedule.loops[made].family >= known) moved.insert(made);
      again = true;
      break;
    }
  }
  for (const int index : schedule.liveLoops())
    if (schedule.loops[index].vector) separateLaneLoops(flow, schedule, index);
}

} // namespace loopweave
