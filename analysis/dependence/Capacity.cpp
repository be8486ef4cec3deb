#include "analysis/dependence/Capacity.h"

namespace loopweave {

static isl::set validIndices(const Buffer &buffer) {
  const int axes = count(buffer.axes);
  isl::set valid = universe(axes);
  for (int axis = 0; axis < axes; axis++) {
    const isl::pw_aff value = dimension(axes, axis);
    valid = valid.intersect(nonNegative(value));
    if (!buffer.axes[axis].ring) valid = valid.intersect(value.lt_set(extend(buffer.axes[axis].size, axes)));
  }
  return valid;
}

static bool ringsTellApart(const Plan &plan, const Buffer &buffer, isl::set gaps) {
  const int axes = count(buffer.axes);
  for (const Loop &loop : plan.loops)
    if (loop.rowSpan) gaps = gaps.intersect_params(nonNegative(*loop.rowSpan).params());
  for (int axis = 0; axis < axes; axis++) {
    const isl::pw_aff gap = dimension(axes, axis);
    if (buffer.axes[axis].ring && !gaps.is_subset(gap.lt_set(extend(buffer.axes[axis].size, axes)))) return false;
    gaps = gaps.intersect(gap.eq_set(constant(axes, 0)));
  }
  return true;
}

bool holdsLiveCells(const Plan &plan, const Buffer &buffer, const std::vector<Use> &uses) {
  const int axes = count(buffer.axes), depth = plan.scopeDepth(buffer);
  // For each leaf, { [counters] -> [index..., lifetime...] } of all its uses and of its writes.
  std::map<int, std::optional<isl::map>> used, written;
  for (const Use &use : uses) {
    const Leaf &leaf = plan.leaves[use.leaf];
    const isl::map indices = indicesIn(plan, buffer, leaf, use.cells);
    if (!use.cells.domain().is_subset(indices.domain()) || !indices.range().is_subset(validIndices(buffer)))
      return false;
    const isl::map tagged =
        concat(keepIn(indices, rankIn(leaf.counters), rankOut(leaf.counters)), lifetimeOf(plan, buffer, leaf));
    include(used[use.leaf], tagged);
    if (use.isWrite) include(written[use.leaf], tagged);
  }
  if (std::ranges::none_of(buffer.axes, &BufferAxis::ring)) return true;

  // { [c] -> [d] }: c is written before, or as, d is used. The two clash if that holds both ways.
  std::optional<isl::map> overlaps;
  for (const auto &[a, write] : written)
    for (const auto &[b, use] : used) {
      const isl::map all = allPairs(write.value().domain().coalesce(), use.value().domain().coalesce());
      const LeafPairs pairs{a, b, mayShare(plan, plan.leaves[a], depth, all, buffer.pointsOf)};
      const isl::map ordered = notAfter(plan, pairs, depth, INT32_MAX);
      include(overlaps, ordered.apply_domain(write.value()).apply_range(use.value()).coalesce());
    }
  if (!overlaps) return true;
  if (ringsTellApart(plan, buffer, mutualDistances(*overlaps, axes))) return true;
  overlaps = overlaps->coalesce();
  return ringsTellApart(plan, buffer, keepDims(overlaps->intersect(overlaps->reverse()).deltas(), 0, axes));
}

} // namespace loopweave
