#include "transforms/lower/Shape.h"

#include "analysis/dependence/Capacity.h"
#include "analysis/model/Limits.h"

#include <bit>
#include <ranges>

namespace loopweave {
namespace {

/// One more than the greatest of `values`, as simply as that can be bounded.
std::optional<isl::pw_aff> sizeFor(const isl::set &values) {
  constexpr std::int64_t Modest = 1 << 16; // A larger constant may be far more than a small run needs.
  const std::optional<std::int64_t> ceiling = ceilingOf(values, 0);
  if (ceiling && *ceiling < Modest) return constant(0, *ceiling + 1);
  const std::optional<isl::pw_aff> greatest = greatestOf(values.coalesce(), 0);
  if (!greatest) return std::nullopt;
  const std::vector<isl::pw_aff> bounds = affineBounds(*greatest, true);
  return (bounds.size() == 1 ? bounds[0] : *greatest).add(constant(0, 1));
}

/// The lesser of `size` and some bound on `other`, if `size` can grow without limit while that bound stays the same, as
/// the height of an image does beside the radius of a filter.
std::optional<isl::pw_aff> farSmaller(const isl::pw_aff &other, const isl::pw_aff &size) {
  for (const isl::pw_aff &bound : affineBounds(other, true)) {
    const isl::set pairs = tupleOf(0, {bound, size}).intersect_domain(other.domain()).range();
    if (!pairs.is_empty() && !greatestOf(unflatten(pairs.project_out_all_params(), 1))) return size.min(bound);
  }
  return std::nullopt;
}

/// `{ [lifetime] -> [coordinate] }`
std::optional<BufferAxis> fitAxis(const isl::map &values) {
  const std::optional<isl::pw_aff> least = leastOf(values);
  if (!least) return std::nullopt;
  std::vector<isl::pw_aff> origins = affineBounds(*least, false);
  if (origins.size() != 1 || piecesOf(*least).size() > 1) origins.push_back(*least);
  std::optional<BufferAxis> best;
  for (const isl::pw_aff &origin : origins) {
    const std::optional<isl::pw_aff> size =
        sizeFor(addOutputs(values, call(isl_map_from_pw_aff, origin.neg())).range());
    if (!size) continue;
    // An affine origin is worth some room.
    const std::int64_t slack = piecesOf(origin).size() > 1 ? 2 : 1;
    const std::optional<std::int64_t> fixed = constantOf(*size);
    if (!best || (fixed && *fixed * slack < constantOf(best->size).value_or(INT64_MAX)))
      best = BufferAxis{origin, *size};
    else if (!fixed && &origin == &origins.back())
      if (const std::optional<isl::pw_aff> smaller = farSmaller(*size, best->size)) best = BufferAxis{origin, *smaller};
  }
  return best;
}

/// The size of a ring that tells apart cells this far from each other, if that is small.
std::optional<isl::pw_aff> modulusFor(const Plan &plan, const isl::set &gaps) {
  if (gaps.is_empty()) return constant(0, 1);
  if (const std::optional<std::int64_t> ceiling = ceilingOf(gaps, 0))
    return constant(0, std::max<std::int64_t>(*ceiling, 0) + 1);
  for (const Loop &loop : plan.loops) {
    if (loop.rowSpanName.empty()) continue;
    const isl::pw_aff span = parameter(1, loop.rowSpanName);
    const isl::set beyond = gaps.intersect(nonNegative(span)).apply(tupleOf(1, {dimension(1, 0).sub(span)}));
    if (const std::optional<std::int64_t> halo = ceilingOf(beyond, 0))
      return parameter(0, loop.rowSpanName).add(constant(0, std::max<std::int64_t>(*halo, 0) + 1));
  }
  return std::nullopt;
}

/// See `BufferAxis::tileBase`.
std::optional<std::pair<int, std::int64_t>> tileBaseOf(const Plan &plan, const LeafCells &used, const Buffer &buffer,
                                                       int axis) {
  const Leaf &any = plan.leaves[used.begin()->first];
  for (const int cut : any.loops | std::views::take(plan.scopeDepth(buffer))) {
    if (!plan.loops[cut].isCutAtRunTime()) continue;
    std::optional<isl::set> offsets;
    for (const auto &[leaf, cells] : used)
      include(offsets, keepIn(keepOut(cells.value(), axis, 1), plan.positionOf(any, cut), 1).deltas());
    const std::optional<std::int64_t> ahead = ceilingOf(*offsets, 0), back = ceilingOf(call(isl_set_neg, *offsets), 0);
    if (ahead && back && constantOf(buffer.axes[axis].size.sub(plan.loops[cut].rowSpan.value())) > *ahead + *back)
      return std::pair(cut, -*back);
  }
  return std::nullopt;
}

} // namespace

isl::map withinKnownSize(const Region &region, const Access &access) {
  const Variable &variable = region.variables[access.variable];
  if (!variable.knownSize || variable.axes.empty() || access.cells.is_single_valued()) return access.cells;
  const isl::pw_aff first = dimension(variable.rank(), std::max(variable.localDepth, 0));
  return access.cells.intersect_range(
      nonNegative(first).intersect(first.lt_set(extend(*variable.knownSize, variable.rank()))));
}

std::optional<isl::set> existingElements(const Variable &variable) {
  const int axes = count(variable.axes);
  if (!variable.knownSize || (axes != 1 && variable.layout != Variable::Layout::Nested)) return std::nullopt;
  isl::set elements = universe(axes);
  for (int axis = 0; axis < axes; axis++) {
    const isl::pw_aff value = dimension(axes, axis);
    const isl::pw_aff size = (axis == 0 ? variable.knownSize : variable.axes[axis].extent).value();
    elements = elements.intersect(nonNegative(value)).intersect(value.lt_set(extend(size, axes)));
  }
  return elements;
}

bool movesWith(const isl::map &values, int position) {
  return values.is_single_valued() && !call(isl_map_eliminate, values, isl_dim_in, position, 1).is_single_valued();
}

void addCells(const Plan &plan, int leaf, const isl::map &cells, LeafCells &all) {
  const isl::map &counters = plan.leaves[leaf].counters;
  include(all[leaf], keepIn(cells, rankIn(counters), rankOut(counters)));
  all[leaf] = tidy(all[leaf].value());
}

bool fitBox(const Plan &plan, const LeafCells &used, Buffer &buffer) {
  std::optional<isl::map> cells; // { [lifetime] -> [cell] }
  for (const auto &[leaf, own] : used)
    include(cells, own.value().apply_domain(lifetimeOf(plan, buffer, plan.leaves[leaf])));
  if (!cells) return false;
  const Leaf &any = plan.leaves[used.begin()->first];
  const isl::map lifetime = keepIn(lifetimeOf(plan, buffer, any), 0, plan.counterCount(any, plan.scopeDepth(buffer)));
  for (int axis = 0; axis < rankOut(*cells); axis++) {
    const std::optional<BufferAxis> fitted = cells->is_empty() ? BufferAxis{constant(rankIn(*cells), 0), constant(0, 1)}
                                                               : fitAxis(keepOut(*cells, axis, 1).coalesce());
    if (!fitted) return false;
    buffer.axes.push_back({fitted->origin.pullback(lifetime.as_pw_multi_aff()), fitted->size});
  }
  return true;
}

void foldRings(const Plan &plan, const LeafCells &used, const LeafCells &written, Buffer &buffer) {
  const int depth = plan.scopeDepth(buffer), axes = count(buffer.axes);
  const std::vector<int> &path = plan.leaves[used.begin()->first].loops;
  const int shared = written.empty() ? depth : commonDepth(path, plan.leaves[used.rbegin()->first].loops);
  const bool inCut =
      std::any_of(path.begin(), path.begin() + depth, [&](int loop) { return plan.loops[loop].isCut(); }) &&
      buffer.pointsOf < 0;
  if (!inCut && (shared <= depth || plan.loops[path[depth]].concurrency())) return;
  if (buffer.isScalar()) return;

  // Whole iterations of the innermost shared loop count as moments. { [moment] -> [cell, lifetime] }
  const auto moments = [&](const LeafCells &cells) {
    std::optional<isl::map> all;
    for (const auto &[leaf, own] : cells)
      include(all, keepIn(concat(own.value(), lifetimeOf(plan, buffer, plan.leaves[leaf])), 0,
                          plan.counterCount(plan.leaves[leaf], shared)));
    return all.value().coalesce();
  };
  const isl::map uses = moments(used), writes = written.empty() ? uses : moments(written);
  const int leaf = used.begin()->first;
  const isl::map together =
      mayShare(plan, plan.leaves[leaf], depth, universe(rankIn(uses), rankIn(uses)), buffer.pointsOf);
  const isl::map overlaps =
      notAfter(plan, {leaf, leaf, together}, depth, shared).apply_domain(writes).apply_range(uses);
  const std::vector<isl::set> gaps = mutualDistances(overlaps, axes);

  const bool isShared = std::any_of(path.begin() + depth, path.begin() + std::max(depth, shared),
                                    [&](int loop) { return plan.loops[loop].parallel.has_value(); });
  for (int index = 0; index < axes; index++) {
    BufferAxis &axis = buffer.axes[index];
    std::optional<isl::pw_aff> modulus = constantOf(axis.size) == 1 ? std::nullopt : modulusFor(plan, gaps[index]);
    // A position along a row is worked out for each element, so it has to be a mask. For rows, a mask is worth a
    // seventh more room.
    if (const std::optional<std::int64_t> fixed = modulus ? constantOf(*modulus) : std::nullopt;
        fixed && (index + 1 == axes ||
                  static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(*fixed))) * 7 <= *fixed * 8))
      modulus = constant(0, static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(*fixed))));
    // Threads that share a long ring would only pass its rows from cache to cache.
    if (!modulus && index + 1 < axes && !constantOf(axis.size) && !isShared)
      if (const std::optional<isl::pw_aff> widest = greatestOf(gaps[index].coalesce(), 0))
        modulus = farSmaller(widest->add(constant(0, 1)), axis.size);
    if (modulus && !modulus->lt_set(axis.size).is_empty()) axis = {axis.origin, *modulus, true};
    if (axis.ring) axis.tileBase = tileBaseOf(plan, used, buffer, index);
  }
}

std::optional<std::int64_t> constantBytes(const Region &region, const Plan &plan, const Buffer &buffer) {
  std::int64_t bytes =
      region.variables[buffer.variable].bytes * (buffer.pointsOf < 0 ? 1 : plan.loops[buffer.pointsOf].cutPoints);
  for (const BufferAxis &axis : buffer.axes) {
    const std::optional<std::int64_t> size = constantOf(axis.size);
    if (!size || __builtin_mul_overflow(bytes, *size, &bytes)) return std::nullopt;
  }
  return bytes;
}

void checkLanes(const Region &region, const Plan &plan, const Buffer &buffer) {
  if (buffer.scope < 0 || constantBytes(region, plan, buffer).value_or(INT64_MAX) <= limits::StackBytes) return;
  const std::vector<int> &path = plan.leaves[plan.leavesOf(buffer.scope).first].loops;
  for (int level = 0; level < plan.scopeDepth(buffer); level++)
    if (const std::optional<Directive> &vector = plan.loops[path[level]].vector)
      throw Refusal(vector->location, vector->spelling() + " would need a copy of " +
                                          region.variables[buffer.variable].name +
                                          " for each lane, and its size is no small constant");
}

} // namespace loopweave
