#include "transforms/lower/Lower.h"

namespace loopweave {
namespace {

/// Whether the `width` counters inside `depth` loops differ from the cut's point by one offset, in all these leaves.
bool followsPoint(const LoopTree &tree, Span node, int cut, int depth) {
  const int width = tree.loops[cut].width;
  std::optional<isl::set> offsets;
  for (int index = node.first; index < node.last; index++) {
    const Leaf &leaf = tree.leaves[index];
    const isl::set counters = leaf.counters.range();
    const isl::map point = slice(rank(counters), tree.positionOf(leaf, cut), width).intersect_domain(counters);
    include(offsets,
            point.reverse().apply_range(slice(rank(counters), tree.counterCount(leaf, depth), width)).deltas());
  }
  return unflatten(offsets.value(), 0).is_single_valued();
}

/// A placed stage whose outer loops keep pace with the points of the tile becomes one more walk over those points.
void adopt(LoopTree &tree, Span node, int cut, int depth) {
  const Loop host = tree.loops[cut];
  std::vector<int> nest;
  int width = 0;
  for (const int loop : perfectNest(tree, tree.leaves[node.first].loops[depth]))
    if (width < host.width) nest.push_back(loop), width += tree.loops[loop].width;
  const bool marked = std::any_of(nest.begin(), nest.end() - 1, [&](int loop) {
    return tree.loops[loop].concurrency() || tree.loops[loop].unrolled;
  });
  if (width != host.width || marked || (nest.size() > 1 && tree.loops[nest.back()].unrolled) ||
      !followsPoint(tree, node, cut, depth))
    return;
  const int first = nest.size() > 1 ? collapseLoops(tree, nest) : nest[0];
  const int group = tree.loops[first].group;
  std::set<int> adopted;
  for (int index = node.first; index < node.last; index++) {
    Leaf &leaf = tree.leaves[index];
    for (int level = depth; level < count(leaf.loops); level++) {
      if (leaf.loops[level] != first && (group < 0 || tree.loops[leaf.loops[level]].group != group)) continue;
      adopted.insert(leaf.loops[level]);
      for (int part = 0; part < width; part++)
        setCounter(leaf, tree.counterCount(leaf, level) + part,
                   dimension(rankOut(leaf.counters), tree.positionOf(leaf, cut) + part));
    }
  }
  for (const int loop : adopted) tree.loops[loop].group = host.group;
}

void adoptBelow(LoopTree &tree, Span span, int cut, int depth) {
  for (const Span node : tree.children(span, depth)) {
    const std::vector<int> &path = tree.leaves[node.first].loops;
    if (depth >= count(path)) continue;
    const auto walksTile = [&](const Leaf &leaf) {
      return std::any_of(leaf.loops.begin() + depth, leaf.loops.end(),
                         [&](int loop) { return tree.loops[loop].group == tree.loops[cut].group; });
    };
    if (tree.loops[path[depth]].group == tree.loops[cut].group) continue;
    if (std::any_of(tree.leaves.begin() + node.first, tree.leaves.begin() + node.last, walksTile))
      adoptBelow(tree, node, cut, depth + 1);
    else
      adopt(tree, node, cut, depth);
  }
}

/// The extents of all but the first counter, if they depend on parameters alone.
std::optional<std::vector<isl::pw_aff>> rowLengthOf(const LoopTree &tree, int loop) {
  const isl::set all = tree.iterations(loop);
  const int width = tree.loops[loop].width, outer = rank(all) - width;
  std::vector<isl::pw_aff> extents;
  for (int part = 1; part < width; part++) {
    const isl::map values = keepOut(unflatten(all, outer), part, 1);
    const isl::pw_aff extent = greatestOf(values).value().sub(leastOf(values).value()).add(constant(outer, 1));
    const isl::map lengths = unflatten(call(isl_map_from_pw_aff, extent).range(), 0);
    if (!lengths.is_single_valued()) return std::nullopt;
    extents.push_back(asOnePiece(leastOf(lengths).value()));
  }
  return extents;
}

/// A tile spans no more than the loop does anywhere.
void boundRunTimeTile(LoopTree &tree, int index) {
  Loop &loop = tree.loops[index];
  if (std::ranges::any_of(tree.loops, &Loop::onDevice))
    throw Refusal(std::ranges::find_if(tree.loops, &Loop::onDevice)->concurrency().value().location,
                  "a GPU needs tiles of a constant size, and '" + loop.name + "' counts others");
  const isl::set all = tree.iterations(index);
  const int position = rank(all) - 1;
  const isl::pw_aff none = constant(0, 0);
  const isl::pw_aff whole =
      all.is_empty() ? none : greatestOf(all, position).value().sub(leastOf(all, position).value());
  loop.rowLength = {call(isl_pw_aff_union_max, whole, none).coalesce()};
  loop.rowSpanName = "#rows" + std::to_string(index);
  loop.rowSpan = parameter(0, loop.rowSpanName);
}

void boundRows(LoopTree &tree, int index) {
  Loop &loop = tree.loops[index];
  const std::vector<int> &path = tree.leaves[tree.leavesOf(index).first].loops;
  const int whole = *std::ranges::find_if(
      path, [&](int other) { return other == index || (loop.group >= 0 && tree.loops[other].group == loop.group); });
  std::int64_t length = 1;
  for (const isl::pw_aff &extent : rowLengthOf(tree, whole).value_or(std::vector<isl::pw_aff>{})) {
    loop.rowLength.push_back(extent);
    length = std::min(length * std::min(constantOf(extent).value_or(0), loop.cutPoints), loop.cutPoints);
  }
  if (length > 0) {
    loop.rowSpan = constant(0, (loop.cutPoints + length - 2) / length);
    return;
  }
  loop.rowSpanName = "#rows" + std::to_string(index);
  loop.rowSpan = parameter(0, loop.rowSpanName);
}

} // namespace

void finishCuts(LoopTree &tree) {
  // Adoption makes new loops, which may be cut in their turn.
  for (int index = 0; index < count(tree.loops); index++)
    if (const Span span = tree.leavesOf(index);
        tree.loops[index].isCut() && tree.loops[index].width > 1 && span.first < span.last)
      adoptBelow(tree, span, index, tree.depthOf(index) + 1);
  for (const int index : tree.liveLoops())
    if (tree.loops[index].isCutAtRunTime())
      boundRunTimeTile(tree, index);
    else if (tree.loops[index].isCut())
      boundRows(tree, index);
}

} // namespace loopweave
