#include "transforms/schedule/Peeling.h"

#include "analysis/dependence/Components.h"

namespace loopweave {

/// Whether the last of these counters takes few values, of the `trips` that its loop has.
static bool areFew(const isl::set &counters, std::optional<std::int64_t> trips) {
  const std::optional<std::int64_t> span = spanOf(unflatten(counters, 0), rank(counters) - 1);
  return span && *span <= ShortLoop && (!trips || 4 * *span <= *trips);
}

/// The pieces of some dependences in which an iteration waits for a far later one.
static std::vector<isl::map> farPieces(const isl::map &pairs, int position, std::optional<std::int64_t> trips) {
  const int in = rankIn(pairs), all = in + rankOut(pairs);
  isl::set far = flatten(pairs);
  if (trips)
    far = far.intersect(dimension(all, position).sub(dimension(all, in + position)).gt_set(constant(all, *trips / 4)));
  std::vector<isl::map> pieces;
  for (const isl::basic_set &part : disjunctsOf(far.coalesce()))
    if (const isl::map piece = unflatten(part, in);
        !piece.is_empty() && (trips || !ceilingOf(distances(piece.reverse(), position), 0)))
      pieces.push_back(piece);
  return pieces;
}

/// The instances of leaf `b` that wait for far later iterations of `earlier`, if they are few.
static std::optional<isl::set> waitingInstances(const Dataflow &flow, const LoopTree &tree, Span earlier, int b,
                                                int depth, std::optional<std::int64_t> trips) {
  const Leaf &leaf = tree.leaves[b];
  const int position = tree.counterCount(leaf, depth);
  isl::set waiting = isl::set::empty(leaf.counters.range().space());
  for (int a = earlier.first; a < earlier.last; a++)
    for (const isl::map &piece : farPieces(dependencesWithin(flow, tree, a, b, depth).counters, position, trips)) {
      if (!areFew(keepDims(piece.range(), 0, position + 1), trips)) return std::nullopt;
      waiting = waiting.unite(piece.range());
    }
  return leaf.counters.intersect_range(waiting).domain();
}

/// By statement, the instances in a loop that have to be peeled.
static std::optional<Labels> lateInstances(const Dataflow &flow, const LoopTree &tree, Span earlier, int loop,
                                           std::optional<std::int64_t> trips) {
  const Span span = tree.leavesOf(loop);
  const int depth = tree.depthOf(loop);
  std::map<int, int> leafOf;
  Labels late;
  for (int leaf = span.first; leaf < span.last; leaf++) {
    const std::optional<isl::set> waiting = waitingInstances(flow, tree, earlier, leaf, depth, trips);
    if (!waiting || !leafOf.emplace(tree.leaves[leaf].statement, leaf).second) return std::nullopt;
    late.emplace(tree.leaves[leaf].statement, call(isl_map_from_domain, *waiting));
  }
  if (std::ranges::all_of(late, [](const auto &entry) { return entry.second.is_empty(); })) return std::nullopt;
  const Edges edges = [&](int a, int b) {
    return dependencesWithin(flow, tree, leafOf.at(a), leafOf.at(b), depth)
        .counters.apply_domain(tree.leaves[leafOf.at(a)].counters.reverse())
        .apply_range(tree.leaves[leafOf.at(b)].counters.reverse());
  };
  spread(flow.region, edges, true, late);
  return late;
}

std::optional<int> peelWaitingIterations(const Dataflow &flow, LoopTree &tree, Span earlier, int loop) {
  const std::optional<std::int64_t> trips = tree.tripCount(loop);
  const std::optional<Labels> late = lateInstances(flow, tree, earlier, loop, trips);
  if (!late) return std::nullopt;
  const Span span = tree.leavesOf(loop);
  const int depth = tree.depthOf(loop), position = tree.counterCount(tree.leaves[span.first], depth);
  LoopTree result = tree;
  std::vector<Leaf> peeled;
  std::map<int, int> copyOf;
  for (int index = span.first; index < span.last; index++) {
    Leaf &leaf = result.leaves[index], edge = leaf;
    const isl::set instances = late->at(leaf.statement).domain();
    edge.counters = leaf.counters.intersect_domain(instances).coalesce();
    if (edge.counters.is_empty()) continue;
    for (const isl::basic_set &part : disjunctsOf(keepDims(edge.counters.range(), 0, position + 1).coalesce()))
      if (!areFew(part, trips)) return std::nullopt;
    leaf.counters = call(isl_map_subtract_domain, leaf.counters, instances).coalesce();
    if (leaf.counters.is_empty()) return std::nullopt;
    for (int level = depth; level < count(edge.loops); level++) {
      if (!copyOf.contains(edge.loops[level]))
        copyOf[edge.loops[level]] = result.addLoop(tree.loops[edge.loops[level]]);
      edge.loops[level] = copyOf[edge.loops[level]];
    }
    peeled.push_back(edge);
  }
  result.leaves.insert(result.leaves.begin() + span.last, peeled.begin(), peeled.end());
  result.loops[copyOf.at(loop)].name += "_edge"; // Later directives mean the main loop.
  tree = result;
  return copyOf.at(loop);
}

} // namespace loopweave
