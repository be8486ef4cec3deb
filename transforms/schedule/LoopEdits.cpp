#include "transforms/schedule/LoopEdits.h"

#include "analysis/dependence/Components.h"

namespace loopweave {

static std::vector<isl::pw_aff> allDimensions(int rank) {
  std::vector<isl::pw_aff> values;
  values.reserve(rank);
  for (int position = 0; position < rank; position++) values.push_back(dimension(rank, position));
  return values;
}

void setCounter(Leaf &leaf, int position, const isl::pw_aff &value) {
  std::vector<isl::pw_aff> values = allDimensions(rankOut(leaf.counters));
  values[position] = value;
  leaf.counters = leaf.counters.apply_range(tupleOf(count(values), values));
}

void reverseLoop(LoopTree &tree, int index) {
  const Loop &loop = tree.loops[index];
  for (Leaf &leaf : tree.leaves) {
    if (!contains(leaf.loops, index)) continue;
    const int counters = rankOut(leaf.counters), first = tree.positionOf(leaf, index);
    // The iterations of a tile keep their range.
    const isl::pw_aff last = constant(counters, std::max<std::int64_t>(loop.tileSize - 1, 0));
    for (int position = first; position < first + loop.width; position++)
      setCounter(leaf, position, last.sub(dimension(counters, position)));
  }
}

void shearLeaf(LoopTree &tree, int leaf, int loop, int other, std::int64_t factor) {
  Leaf &self = tree.leaves[leaf];
  const auto counter = [&](int of) { return dimension(rankOut(self.counters), tree.positionOf(self, of)); };
  setCounter(self, tree.positionOf(self, loop), counter(loop).add(counter(other).scale(islValue(factor))));
  tree.loops[loop].tileSize = 0;
}

void insertLoop(const LoopTree &tree, Leaf &leaf, int level, int loop, const isl::pw_aff &value) {
  std::vector<isl::pw_aff> values = allDimensions(rankOut(leaf.counters));
  values.insert(values.begin() + tree.counterCount(leaf, level), value);
  leaf.counters = leaf.counters.apply_range(tupleOf(count(values) - 1, values));
  leaf.loops.insert(leaf.loops.begin() + level, loop);
}

/// `{ [..., i, ...] -> [..., io, ii, ...] : i = origin + size * io + ii and 0 <= ii < size }`, from 0 with no origin.
static isl::map tiling(int counters, int position, std::int64_t size, const std::string &origin) {
  const int all = counters + 1;
  std::vector<isl::pw_aff> old = allDimensions(all);
  const isl::pw_aff inner = old[position + 1];
  old[position] = old[position].scale(islValue(size)).add(inner);
  if (!origin.empty()) old[position] = old[position].add(parameter(all, origin));
  old.erase(old.begin() + position + 1);
  return tupleOf(all, old).intersect_domain(nonNegative(inner).intersect(inner.lt_set(constant(all, size)))).reverse();
}

/// Adds the two loops of a split, which no leaf is in yet. `size` is 0 if it is not a constant.
static SplitLoops addHalves(Schedule &schedule, int loop, std::int64_t size) {
  Loop outer = schedule.loops[loop], inner = outer;
  outer.family = inner.family = -1;
  outer.vector = outer.unrolled = inner.parallel = inner.gpuBlocks = inner.gpuThreads = std::nullopt;
  outer.jammed = false;
  outer.hints.clear();
  outer.lanes = 0;
  outer.tileSize = size > 0 ? (outer.tileSize + size - 1) / size : 0;
  if (outer.width > 1) outer.cutPoints = std::max<std::int64_t>(outer.cutPoints, 1) * size;
  SplitLoops made;
  made.outer = schedule.addLoop(outer);
  inner.tileSize = size;
  inner.tileFamily = made.outer;
  made.inner = schedule.addLoop(inner);
  for (Loop &other : schedule.loops)
    if (other.tileFamily == schedule.loops[loop].family) other.tileFamily = made.inner;
  return made;
}

static void repeatCounters(Leaf &leaf, int position, int width) {
  const int counters = rankOut(leaf.counters);
  leaf.counters = leaf.counters.apply_range(
      concat(slice(counters, 0, position + width), slice(counters, position, counters - position)));
}

static void replaceLoop(Leaf &leaf, int loop, const SplitLoops &made) {
  const auto place = std::ranges::find(leaf.loops, loop);
  *place = made.inner;
  leaf.loops.insert(place, made.outer);
}

SplitLoops cutLoop(Schedule &schedule, int loop, const std::string &size) {
  const SplitLoops made = addHalves(schedule, loop, 0);
  schedule.loops[made.outer].cutPoints = 1;
  schedule.loops[made.outer].cutParameter = size;
  for (Leaf &leaf : schedule.leaves) {
    if (!contains(leaf.loops, loop)) continue;
    repeatCounters(leaf, schedule.positionOf(leaf, loop), 1);
    replaceLoop(leaf, loop, made);
  }
  return made;
}

/// It counts from the start of a tile, whichever of the tile's iterations are left to it.
static bool walksTile(const Schedule &schedule, int loop) {
  const Span span = schedule.leavesOf(loop);
  const std::int64_t size = schedule.loops[loop].tileSize;
  return size > 0 && std::ranges::all_of(interval(span.first, span.last), [&](int index) {
           const Leaf &leaf = schedule.leaves[index];
           const isl::set counters = leaf.counters.range();
           const isl::pw_aff own = dimension(rank(counters), schedule.positionOf(leaf, loop));
           return counters.is_subset(nonNegative(own).intersect(own.lt_set(constant(rank(counters), size))));
         });
}

SplitLoops splitLoop(Schedule &schedule, int loop, std::int64_t size) {
  const bool needsOrigin = schedule.loops[loop].width == 1 && !walksTile(schedule, loop);
  const SplitLoops made = addHalves(schedule, loop, size);
  const Loop &outer = schedule.loops[made.outer];
  TileOrigin origin{needsOrigin ? "#" + std::to_string(made.outer) : "", {}};
  const Span span = schedule.leavesOf(loop);
  for (int index = span.first; index < span.last; index++) {
    Leaf &leaf = schedule.leaves[index];
    const int position = schedule.positionOf(leaf, loop), counters = rankOut(leaf.counters);
    if (outer.width > 1) {
      repeatCounters(leaf, position, outer.width);
    } else {
      const isl::map counter = keepOut(leaf.counters, position, 1);
      if (const auto [known, isNew] = origin.counter.emplace(leaf.statement, counter); !isNew)
        known->second = known->second.unite(counter);
      leaf.counters = leaf.counters.apply_range(tiling(counters, position, size, origin.parameter));
    }
    replaceLoop(leaf, loop, made);
  }
  if (needsOrigin) schedule.origins.push_back(origin);
  return made;
}

int collapseLoops(LoopTree &tree, const std::vector<int> &nest) {
  Loop fused = tree.loops[nest.front()];
  fused.family = fused.tileFamily = -1;
  fused.group = count(tree.loops);
  fused.width = 0;
  fused.tileSize = 0;
  for (const int index : nest) {
    const Loop &loop = tree.loops[index];
    fused.width += loop.width;
    if (loop.parallel && !fused.parallel) fused.takeThreadsOf(loop);
    if (loop.vector) fused.vector = loop.vector, fused.lanes = loop.lanes;
    if (loop.unrolled) fused.unrolled = loop.unrolled;
  }
  const int made = tree.addLoop(fused);
  for (Leaf &leaf : tree.leaves) {
    if (!contains(leaf.loops, nest.back())) continue;
    const auto place = std::ranges::find(leaf.loops, nest.front());
    *place = made;
    leaf.loops.erase(place + 1, place + count(nest));
  }
  tree.separateRuns();
  return made;
}

bool linearize(Schedule &schedule, int loop) {
  const int width = schedule.loops[loop].width, group = schedule.loops[loop].group;
  if (width == 1) return true;
  const auto inGroup = [&](int other) { return schedule.loops[other].group == group; };
  std::vector<int> statements;
  for (const Leaf &leaf : schedule.leaves)
    if (std::ranges::any_of(leaf.loops, inGroup)) statements.push_back(leaf.statement);
  settleOrigins(schedule, statements);
  std::optional<isl::set> points;
  for (const Leaf &leaf : schedule.leaves)
    if (const auto first = std::ranges::find_if(leaf.loops, inGroup); first != leaf.loops.end())
      include(points, keepOut(leaf.counters, schedule.positionOf(leaf, *first), width).range());
  if (!points || points->is_empty()) return false;
  isl::pw_aff flat = constant(width, 0);
  for (int part = 0; part < width; part++) {
    const std::optional<std::int64_t> extent = part == 0 ? 1 : spanOf(unflatten(keepDims(*points, part, 1), 0), 0);
    if (!extent) return false;
    flat = flat.scale(islValue(*extent))
               .add(dimension(width, part))
               .sub(extend(asOnePiece(leastOf(*points, part).value()), width));
  }

  for (Leaf &leaf : schedule.leaves) {
    const int counters = rankOut(leaf.counters);
    std::vector<isl::pw_aff> values;
    std::int64_t around = 0; // The points in a tile of the cut before.
    for (const int index : leaf.loops) {
      const Loop &self = schedule.loops[index];
      const int first = schedule.positionOf(leaf, index);
      for (int part = 0; part < self.width && !inGroup(index); part++)
        values.push_back(dimension(counters, first + part));
      if (!inGroup(index)) continue;
      isl::pw_aff value = flat.pullback(slice(counters, first, width).as_pw_multi_aff());
      if (around > 0) value = value.mod(islValue(around));
      values.push_back(self.isCut() ? value.scale_down(islValue(self.cutPoints)).floor() : value);
      around = self.cutPoints;
    }
    leaf.counters = leaf.counters.apply_range(tupleOf(counters, values));
  }
  for (Loop &each : schedule.loops)
    if (each.group == group) each.width = 1, each.group = -1, each.cutPoints = 0;
  return true;
}

void sinkLoop(LoopTree &tree, int loop, const std::function<bool(const Loop &)> &staysInside) {
  for (Leaf &leaf : tree.leaves) {
    if (!contains(leaf.loops, loop)) continue;
    std::vector<int> order = leaf.loops;
    const auto place = std::ranges::find(order, loop);
    auto end = order.end();
    while (end - 1 > place && staysInside(tree.loops[*(end - 1)])) --end;
    std::rotate(place, place + 1, end);
    tree.permute(leaf, order);
  }
  tree.separateRuns();
}

void settleOrigins(const std::vector<TileOrigin> &origins, const std::vector<Leaf *> &leaves,
                   const std::vector<int> &positions) {
  // The counters that were split ride along as extra outputs, since a later one may depend on an earlier origin.
  std::vector<std::map<const TileOrigin *, int>> extra(leaves.size());
  std::vector<int> counters;
  for (int index = 0; index < count(leaves); index++) {
    Leaf &leaf = *leaves[index];
    counters.push_back(rankOut(leaf.counters));
    // A statement may have other leaves, outside the loop that was split.
    for (const TileOrigin &origin : origins)
      if (const auto found = origin.counter.find(leaf.statement);
          found != origin.counter.end() && involves(leaf.counters, origin.parameter)) {
        extra[index][&origin] = rankOut(leaf.counters);
        leaf.counters = concat(leaf.counters, found->second);
      }
  }
  for (const TileOrigin &origin : origins) {
    std::optional<isl::map> values; // { [positions] -> [counter] }
    for (int index = 0; index < count(leaves); index++) {
      if (!extra[index].contains(&origin)) continue;
      const isl::map &all = leaves[index]->counters;
      std::vector<int> kept = positions;
      kept.push_back(extra[index][&origin]);
      isl::set seen = all.range().apply(selection(rankOut(all), kept));
      for (const TileOrigin &open : origins) seen = withoutParameter(seen, open.parameter);
      include(values, unflatten(seen, count(positions)));
    }
    if (!values) continue;
    const isl::pw_aff first =
        values->is_empty() ? constant(count(positions), 0) : asOnePiece(leastOf(values->coalesce()).value());
    for (int index = 0; index < count(leaves); index++) {
      if (!extra[index].contains(&origin)) continue;
      isl::map &all = leaves[index]->counters;
      const isl::pw_aff value = first.pullback(selection(rankOut(all), positions).as_pw_multi_aff());
      all = all.intersect_range(value.eq_set(parameter(rankOut(all), origin.parameter)));
      all = unflatten(withoutParameter(flatten(all), origin.parameter), rankIn(all));
    }
  }
  for (int index = 0; index < count(leaves); index++)
    leaves[index]->counters = keepOut(leaves[index]->counters, 0, counters[index]).coalesce();
}

void settleOrigins(Schedule &schedule, const std::vector<int> &statements) {
  // A split of a loop that others share is settled for them all, along with the splits that came before it.
  std::set<int> concerned(statements.begin(), statements.end());
  std::vector<TileOrigin> due, open;
  for (auto origin = schedule.origins.rbegin(); origin != schedule.origins.rend(); ++origin) {
    const bool isDue =
        std::ranges::any_of(origin->counter, [&](const auto &entry) { return concerned.contains(entry.first); });
    for (const auto &[statement, counter] : origin->counter)
      if (isDue) concerned.insert(statement);
    std::vector<TileOrigin> &list = isDue ? due : open;
    list.insert(list.begin(), *origin);
  }
  std::vector<Leaf *> leaves;
  for (Leaf &leaf : schedule.leaves)
    if (concerned.contains(leaf.statement)) leaves.push_back(&leaf);
  if (!due.empty()) settleOrigins(due, leaves, {});
  schedule.origins = open;
}

LeafPairs dependencesWithin(const Dataflow &flow, const LoopTree &tree, int a, int b, int depth) {
  LeafPairs pairs = pairsOf(tree, a, b, flow.dependences(tree.leaves[a].statement, tree.leaves[b].statement));
  pairs.counters = mayShare(tree, tree.leaves[a], depth, pairs.counters);
  return pairs;
}

bool dependsWithin(const Dataflow &flow, const LoopTree &tree, Span from, Span to, int depth) {
  for (int a = from.first; a < from.last; a++)
    for (int b = to.first; b < to.last; b++)
      if (!dependencesWithin(flow, tree, a, b, depth).counters.is_empty()) return true;
  return false;
}

std::vector<std::vector<int>> separableParts(const Dataflow &flow, const LoopTree &tree, int loop) {
  const int depth = tree.depthOf(loop);
  const std::vector<Span> body = tree.children(tree.leavesOf(loop), depth + 1);
  std::map<int, std::set<int>> successors;
  for (int from = 0; from < count(body); from++) {
    successors[from];
    for (int to = 0; to < count(body); to++)
      if (from != to && dependsWithin(flow, tree, body[from], body[to], depth)) successors[from].insert(to);
  }
  std::vector<std::vector<int>> parts;
  for (const std::vector<int> &members : components(successors)) {
    std::vector<int> &leaves = parts.emplace_back();
    for (const int member : members)
      for (int leaf = body[member].first; leaf < body[member].last; leaf++) leaves.push_back(leaf);
  }
  return parts;
}

void distributeLoop(LoopTree &tree, int loop, const std::vector<std::vector<int>> &groups) {
  const std::vector<Leaf> before = tree.leaves;
  int next = tree.leavesOf(loop).first;
  for (const std::vector<int> &group : groups) {
    const int copy = tree.addLoop(tree.loops[loop]);
    for (const int leaf : group) {
      tree.leaves[next] = before[leaf];
      std::ranges::replace(tree.leaves[next++].loops, loop, copy);
    }
  }
}

std::vector<int> perfectNest(const LoopTree &tree, int loop) {
  const Span span = tree.leavesOf(loop);
  const std::vector<int> &path = tree.leaves[span.first].loops;
  return {path.begin() + indexOf(path, loop), path.begin() + commonDepth(path, tree.leaves[span.last - 1].loops)};
}

bool isInnermost(const LoopTree &tree, int loop) {
  return std::ranges::all_of(tree.leaves, [&](const Leaf &leaf) {
    const auto place = std::ranges::find(leaf.loops, loop);
    return place == leaf.loops.end() ||
           std::all_of(place + 1, leaf.loops.end(), [&](int inner) { return tree.loops[inner].jammed; });
  });
}

} // namespace loopweave
