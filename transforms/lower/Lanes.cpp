#include "transforms/lower/Lower.h"
#include "transforms/lower/Shape.h"

namespace loopweave {

bool crossesLanes(const Dataflow &flow, const LoopTree &tree, const std::vector<int> &from, const std::vector<int> &to,
                  int depth) {
  for (const int a : from)
    for (const int b : to)
      if (!carriedAt(tree, dependencesWithin(flow, tree, a, b, depth), depth).is_empty()) return true;
  return false;
}

/// It walks the points of a diagonal, and the counter of the one loop inside it follows from its own.
static bool isDiagonal(const Schedule &schedule, int index) {
  const std::vector<int> nest = perfectNest(schedule, index);
  const Loop &loop = schedule.loops[index];
  return loop.parallel && loop.parallel->name == "wavefront" && nest.size() == 2 && isInnermost(schedule, nest[1]) &&
         schedule.tripCount(nest[1]) == 1;
}

/// If all the loops inside a long vector loop are written out, they are its body, and its lanes need not move past
/// them.
static void absorbUnrolledLoops(Schedule &schedule, int index) {
  const Loop &self = schedule.loops[index];
  if (!self.vector || self.lanes > 0 || self.unrolled || schedule.tripCount(index).value_or(INT64_MAX) <= ShortLoop)
    return;
  std::set<int> inside;
  const Span span = schedule.leavesOf(index);
  for (int leaf = span.first; leaf < span.last; leaf++)
    inside.insert(schedule.leaves[leaf].loops.begin() + schedule.depthOf(index) + 1, schedule.leaves[leaf].loops.end());
  if (std::ranges::all_of(inside,
                          [&](int loop) { return schedule.loops[loop].unrolled && !schedule.loops[loop].vector; }))
    for (const int loop : inside) schedule.loops[loop].jammed = true;
}

/// Moves the marks that no printed loop would carry.
static void settleMarks(Schedule &schedule) {
  for (const int index : schedule.liveLoops()) {
    absorbUnrolledLoops(schedule, index);
    if (isDiagonal(schedule, index))
      if (Loop &inner = schedule.loops[perfectNest(schedule, index)[1]]; inner.vector) {
        schedule.loops[index].vector = std::exchange(inner.vector, std::nullopt);
        schedule.loops[index].lanes = inner.lanes;
      }
    if (const Loop loop = schedule.loops[index]; loop.vector && loop.unrolled && loop.width == 1) {
      // Each copy is a whole vector.
      const SplitLoops vectors = splitLoop(schedule, index, loop.lanes > 0 ? loop.lanes : DefaultLanes);
      schedule.loops[vectors.inner].name.clear();
      schedule.loops[vectors.outer].unrolled = std::exchange(schedule.loops[vectors.inner].unrolled, std::nullopt);
    }
  }
}

/// The lanes of a loop pass values to each other, or all add into the same elements.
static bool ties(const Dataflow &flow, const Schedule &schedule, int index) {
  const Span span = schedule.leavesOf(index);
  const int depth = schedule.depthOf(index);
  for (int a = span.first; a < span.last; a++)
    for (int b = span.first; b < span.last; b++) {
      const isl::map values = flow.valueFlow(schedule.leaves[a].statement, schedule.leaves[b].statement);
      if (!carriedAt(schedule, pairsOf(schedule, a, b, values), depth).is_empty()) return true;
    }
  const std::vector<int> body = interval(span.first, span.last);
  return crossesLanes(flow, schedule, body, body, depth);
}

/// Makes each copy that `unroll` has jammed into a vector loop a statement of its own, if the lanes are tied. It can
/// then have its own loop, or its own partial result.
static void separateCopies(const Dataflow &flow, Schedule &schedule, int index) {
  const std::vector<int> nest = perfectNest(schedule, index);
  if (nest.size() != 2 || !schedule.loops[nest[1]].jammed || schedule.loops[nest[1]].width > 1 ||
      schedule.loops[nest[1]].tileSize == 0 || schedule.loops[nest[1]].tileSize > ShortLoop ||
      !ties(flow, schedule, index))
    return;
  const Span span = schedule.leavesOf(index);
  std::vector<Leaf> copies;
  for (std::int64_t copy = 0; copy < schedule.loops[nest[1]].tileSize; copy++) {
    const int own = schedule.addLoop({.unrolled = schedule.loops[nest[1]].unrolled, .jammed = true});
    for (int source = span.first; source < span.last; source++) {
      Leaf &leaf = copies.emplace_back(schedule.leaves[source]);
      leaf.counters = call(isl_map_fix_si, leaf.counters, isl_dim_out, schedule.positionOf(leaf, nest[1]), copy);
      std::ranges::replace(leaf.loops, nest[1], own);
    }
  }
  const auto first = schedule.leaves.begin() + span.first;
  schedule.leaves.insert(schedule.leaves.erase(first, first + (span.last - span.first)), copies.begin(), copies.end());
}

/// It is short, and stores to neighbouring elements, as a loop over the colours of a pixel does.
static bool interleaves(const Region &region, const Schedule &schedule, int index) {
  constexpr std::int64_t MostChannels = 4;
  const Loop &loop = schedule.loops[index];
  if (loop.width > 1 || loop.tileSize > 0 || loop.concurrency() || !isInnermost(schedule, index) ||
      schedule.tripCount(index).value_or(MostChannels + 1) > MostChannels)
    return false;
  const Span span = schedule.leavesOf(index);
  for (const int each : interval(span.first, span.last)) {
    const Leaf &leaf = schedule.leaves[each];
    for (const Access &access : region.statements[leaf.statement].accesses) {
      if (!access.isWrite || region.variables[access.variable].localDepth >= 0 || rankOut(access.cells) == 0) continue;
      const isl::map last = keepOut(leaf.counters.reverse().apply_range(access.cells), rankOut(access.cells) - 1, 1);
      if (movesWith(last, schedule.positionOf(leaf, index))) return true;
    }
  }
  return false;
}

/// Writes out such loops inside the lanes, where their stores make up whole vectors.
static void jamChannels(const Dataflow &flow, Schedule &schedule, int index) {
  const Span span = schedule.leavesOf(index);
  const std::vector<int> body = interval(span.first, span.last);
  const int depth = schedule.depthOf(index);
  std::set<int> inside;
  for (const int leaf : body)
    if (const std::vector<int> &loops = schedule.leaves[leaf].loops; count(loops) > depth + 1)
      inside.insert(loops.begin() + depth + 1, loops.end());
  if (inside.empty() || !schedule.offloads.empty() || std::ranges::any_of(schedule.loops, &Loop::onDevice) ||
      !std::ranges::all_of(inside, [&](int loop) { return interleaves(flow.region, schedule, loop); }) ||
      crossesLanes(flow, schedule, body, body, depth))
    return;
  for (const int loop : inside) {
    schedule.loops[loop].jammed = true;
    if (!schedule.loops[loop].unrolled) schedule.loops[loop].unrolled = schedule.loops[index].vector;
  }
}

static void moveLanesInward(const Dataflow &flow, Schedule &schedule, int index) {
  const Loop loop = schedule.loops[index];
  const std::optional<std::int64_t> trips = schedule.tripCount(index);
  const bool oneVector = trips && *trips <= (loop.lanes > 0 ? loop.lanes : ShortLoop);
  const bool innermost = isInnermost(schedule, index) || isDiagonal(schedule, index);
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
  settleMarks(schedule);
  std::set<int> moved; // Sinking one loop copies those that it passes, so the tree is read anew each time.
  for (bool again = true; again;) {
    again = false;
    for (const int index : schedule.liveLoops()) {
      const Loop &loop = schedule.loops[index];
      const bool usersOwn = loop.vector && loop.vector->name.starts_with("omp") && !isInnermost(schedule, index);
      if (!loop.vector || usersOwn || !moved.insert(index).second) continue;
      const int known = count(schedule.loops), family = loop.family;
      jamChannels(flow, schedule, index);
      moveLanesInward(flow, schedule, index);
      for (int made = known; made < count(schedule.loops); made++)
        if (schedule.loops[made].family == family || schedule.loops[made].family >= known) moved.insert(made);
      again = true;
      break;
    }
  }
  // Either step may replace a loop, and those inside it.
  for (const auto separate : {separateCopies, separateLaneLoops})
    for (const int index : schedule.liveLoops())
      if (const Span span = schedule.leavesOf(index); schedule.loops[index].vector && span.first < span.last)
        separate(flow, schedule, index);
}

} // namespace loopweave
