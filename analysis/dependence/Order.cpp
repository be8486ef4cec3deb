#include "analysis/dependence/Order.h"

namespace loopweave {

static isl::map mayShareOne(const LoopTree &tree, const Leaf &leaf, int level, const isl::map &pairs) {
  const Loop &loop = tree.loops[leaf.loops[level]];
  const int first = tree.counterCount(leaf, level);
  if (!loop.isCut()) return equalAt(pairs, first, loop.width);
  if (!loop.rowSpan) return pairs;
  const int in = rankIn(pairs), all = in + rankOut(pairs);
  const isl::pw_aff span = extend(*loop.rowSpan, all), gap = dimension(all, first).sub(dimension(all, in + first));
  return pairs.intersect(unflatten(gap.le_set(span).intersect(gap.neg().le_set(span)), in));
}

LeafPairs pairsOf(const LoopTree &tree, int a, int b, const isl::map &instances) {
  return {a, b, instances.apply_domain(tree.leaves[a].counters).apply_range(tree.leaves[b].counters)};
}

isl::map mayShare(const LoopTree &tree, const Leaf &leaf, int depth, isl::map pairs, int exact) {
  for (int level = 0; level < depth; level++)
    pairs = leaf.loops[level] == exact ? equalAt(pairs, tree.counterCount(leaf, level), tree.loops[exact].width)
                                       : mayShareOne(tree, leaf, level, pairs);
  return pairs;
}

std::optional<Inversion> findInversion(const LoopTree &tree, const LeafPairs &pairs, int depth,
                                       const std::function<bool(int loop)> &ignore) {
  const Leaf &a = tree.leaves[pairs.a];
  const int shared = commonDepth(a.loops, tree.leaves[pairs.b].loops);
  isl::map open = pairs.counters;
  for (int level = depth; level < shared; level++) {
    if (open.is_empty()) return std::nullopt;
    const int index = a.loops[level], first = tree.counterCount(a, level);
    const Loop &loop = tree.loops[index];
    if (!ignore || !ignore(index)) {
      const int concurrent = loop.concurrency() ? index : -1;
      if (const isl::map back = descendingAt(open, first, loop.width); !back.is_empty())
        return Inversion{back, concurrent};
      if (concurrent >= 0)
        if (const isl::map across = ascendingAt(open, first, loop.width); !across.is_empty())
          return Inversion{across, concurrent};
    }
    open = mayShareOne(tree, a, level, open);
  }
  if (pairs.b < pairs.a && !open.is_empty()) return Inversion{open};
  return std::nullopt;
}

isl::map notAfter(const LoopTree &tree, const LeafPairs &pairs, int first, int last) {
  const Leaf &a = tree.leaves[pairs.a];
  const int shared = commonDepth(a.loops, tree.leaves[pairs.b].loops);
  isl::map open = pairs.counters, found = isl::map::empty(open.space());
  for (int level = first; level < std::min(shared, last); level++) {
    const Loop &loop = tree.loops[a.loops[level]];
    if (loop.concurrency()) return found.unite(open);
    found = found.unite(ascendingAt(open, tree.counterCount(a, level), loop.width));
    open = mayShareOne(tree, a, level, open);
  }
  return last <= shared || pairs.a <= pairs.b ? found.unite(open) : found;
}

isl::map carriedAt(const LoopTree &tree, const LeafPairs &pairs, int level) {
  const Leaf &a = tree.leaves[pairs.a];
  const isl::map open = mayShare(tree, a, level, pairs.counters);
  const int first = tree.counterCount(a, level), width = tree.loops[a.loops[level]].width;
  return ascendingAt(open, first, width).unite(descendingAt(open, first, width));
}

} // namespace loopweave
