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

/// Each dimension of `gaps`, where those before it are zero.
static std::vector<isl::set> leadingGaps(isl::set gaps) {
  std::vector<isl::set> leading;
  for (int axis = 0; axis < rank(gaps); axis++) {
    leading.push_back(keepDims(gaps, axis, 1));
    gaps = call(isl_set_fix_si, gaps, isl_dim_set, axis, 0);
  }
  return leading;
}

std::vector<isl::set> mutualDistances(const isl::map &overlaps, int axes) {
  std::vector<isl::set> distances = leadingGaps(call(isl_set_remove_divs, keepDims(overlaps.deltas(), 0, axes)));
  for (isl::set &gaps : distances) {
    const isl::set oneWay = call(isl_set_remove_divs, gaps).coalesce();
    gaps = oneWay.intersect(call(isl_set_neg, oneWay));
  }
  return distances;
}

static bool ringsTellApart(const Plan &plan, const Buffer &buffer, const std::vector<isl::set> &gaps) {
  isl::set spans = anyParameters();
  for (const Loop &loop : plan.loops)
    if (loop.rowSpan) spans = spans.intersect(nonNegative(*loop.rowSpan).params());
  return std::ranges::all_of(interval(0, count(gaps)), [&](int axis) {
    return !buffer.axes[axis].ring ||
           gaps[axis].intersect_params(spans).is_subset(dimension(1, 0).lt_set(extend(buffer.axes[axis].size, 1)));
  });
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
      include(overlaps, ordered.apply_domain(write.value()).apply_range(use.value()));
    }
  if (!overlaps) return true;
  if (ringsTellApart(plan, buffer, mutualDistances(*overlaps, axes))) return true;
  overlaps = overlaps->coalesce();
  return ringsTellApart(plan, buffer,
                        leadingGaps(keepDims(overlaps->intersect(overlaps->reverse()).deltas(), 0, axes)));
}

} // namespace loopweave
