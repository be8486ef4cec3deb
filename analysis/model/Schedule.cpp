#include "analysis/model/Schedule.h"

namespace loopweave {

int commonDepth(const std::vector<int> &a, const std::vector<int> &b) {
  return static_cast<int>(std::ranges::mismatch(a, b).in1 - a.begin());
}

int dimensionCount(const Region &region, const Statement &statement, int depth) {
  int total = 0;
  for (int level = 0; level < depth; level++) total += region.loops[statement.loops[level]].width;
  return total;
}

bool isSharedByTeam(const Region &region, const Statement &statement) {
  return std::ranges::any_of(statement.loops, [&](int loop) { return region.loops[loop].isSharedByTeam(); });
}

bool hasTeamOutside(const Region &region) {
  return std::ranges::any_of(region.statements, [&](const Statement &each) { return isSharedByTeam(region, each); });
}

int LoopTree::addLoop(Loop loop) {
  if (loop.family < 0) loop.family = count(loops);
  loops.push_back(std::move(loop));
  return count(loops) - 1;
}

int LoopTree::counterCount(const Leaf &leaf, int depth) const {
  int total = 0;
  for (int level = 0; level < depth; level++) total += loops[leaf.loops[level]].width;
  return total;
}

Span LoopTree::leavesOf(int loop) const {
  Span span;
  while (span.first < count(leaves) && !contains(leaves[span.first].loops, loop)) span.first++;
  span.last = span.first;
  while (span.last < count(leaves) && contains(leaves[span.last].loops, loop)) span.last++;
  return span;
}

std::vector<Span> LoopTree::children(Span span, int depth) const {
  std::vector<Span> found;
  for (int leaf = span.first; leaf < span.last; leaf++)
    if (leaf > span.first && commonDepth(leaves[leaf - 1].loops, leaves[leaf].loops) > depth)
      found.back().last++;
    else
      found.push_back({leaf, leaf + 1});
  return found;
}

int LoopTree::positionOf(const Leaf &leaf, int loop) const { return counterCount(leaf, indexOf(leaf.loops, loop)); }

bool LoopTree::joinsTeam(int loop) const {
  const Span span = leavesOf(loop);
  const int depth = depthOf(loop);
  if (depth == 0 || !loops[loop].parallel) return false;
  const int outer = leaves[span.first].loops[depth - 1];
  return loops[outer].parallel && leavesOf(outer).first == span.first && leavesOf(outer).last == span.last;
}

int LoopTree::depthOf(int loop) const { return indexOf(leaves.at(leavesOf(loop).first).loops, loop); }

std::vector<int> LoopTree::liveLoops() const {
  std::vector<int> live;
  for (const Leaf &leaf : leaves)
    for (const int loop : leaf.loops)
      if (!contains(live, loop)) live.push_back(loop);
  return live;
}

void LoopTree::permute(Leaf &leaf, const std::vector<int> &order) const {
  std::vector<int> positions;
  for (const int loop : order) {
    const int first = positionOf(leaf, loop);
    for (int part = 0; part < loops[loop].width; part++) positions.push_back(first + part);
  }
  leaf.counters = leaf.counters.apply_range(selection(rankOut(leaf.counters), positions));
  leaf.loops = order;
}

void LoopTree::separateRuns() {
  std::set<int> seen;
  std::vector<int> previous, renamed;
  for (Leaf &leaf : leaves) {
    renamed.resize(commonDepth(previous, leaf.loops));
    previous = leaf.loops;
    for (int level = count(renamed); level < count(previous); level++)
      renamed.push_back(seen.insert(previous[level]).second ? previous[level] : addLoop(loops[previous[level]]));
    leaf.loops = renamed;
  }
}

isl::set LoopTree::iterations(int loop) const {
  const Span span = leavesOf(loop);
  const int counters = counterCount(leaves[span.first], depthOf(loop) + 1);
  std::optional<isl::set> all;
  for (int leaf = span.first; leaf < span.last; leaf++)
    include(all, keepOut(leaves[leaf].counters, 0, counters).range());
  return all.value().coalesce();
}

std::optional<std::int64_t> LoopTree::tripCount(int loop) const {
  isl::set all = iterations(loop);
  // The point that names a tile says nothing about how far the loops inside it run.
  const Leaf &leaf = leaves[leavesOf(loop).first];
  for (int level = depthOf(loop) - 1; level >= 0; level--)
    if (loops[leaf.loops[level]].isCutAtRunTime())
      all = call(isl_set_project_out, all, isl_dim_set, counterCount(leaf, level), 1);
  const int width = loops[loop].width, outer = rank(all) - width;
  std::optional<std::int64_t> trips = 1;
  for (int part = 0; part < width && trips; part++) {
    const isl::map counter = concat(slice(rank(all), 0, outer), slice(rank(all), outer + part, 1));
    const std::optional<std::int64_t> span = spanOf(counter.intersect_domain(all), outer);
    if (!span || __builtin_mul_overflow(*trips, *span, &*trips)) trips.reset();
  }
  const Loop &self = loops[loop];
  if (trips && self.isCut()) trips = (*trips + self.cutPoints - 1) / self.cutPoints;
  return self.tileSize > 0 && (!trips || width > 1) ? self.tileSize : trips;
}

Schedule sourceSchedule(const Region &region) {
  Schedule schedule;
  for (const SourceLoop &source : region.loops) {
    Loop loop{.name = source.name, .width = source.width, .inherited = source.openmp};
    if (source.width > 1) loop.group = count(schedule.loops);
    if (source.openmp && source.openmp->parallel)
      loop.parallel = Directive{.name = source.openmp->orphaned ? "omp for" : "omp parallel for",
                                .location = source.openmp->location};
    if (source.openmp && source.openmp->simd)
      loop.vector = Directive{.name = "omp simd", .location = source.openmp->location};
    schedule.addLoop(loop);
  }
  for (int index = 0; index < count(region.statements); index++) {
    const Statement &statement = region.statements[index];
    if (!statement.absorbed) schedule.leaves.push_back({index, statement.loops, statement.domain.identity()});
  }
  return schedule;
}

} // namespace loopweave
