#include "transforms/scan/context/Bounds.h"

#include "analysis/model/Strings.h"
#include "transforms/schedule/Borders.h"

namespace loopweave::scan {
namespace {

isl::val coefficient(const isl::aff &constraint) {
  return call(isl_aff_get_coefficient_val, constraint.get(), isl_dim_in, 0);
}

isl::set atLeast(const isl::aff &constraint, std::int64_t least) {
  return nonNegative(constraint.add_constant(islValue(-least)));
}

isl::set loosened(const isl::set &set) {
  isl::set all = isl::set::empty(set.space());
  for (const isl::basic_set &part : disjunctsOf(set)) {
    isl::set wider = isl::set::universe(set.space());
    for (const isl::aff &constraint : inequalitiesOf(part))
      wider = wider.intersect(
          atLeast(constraint, -WidestBorder * std::max<std::int64_t>(coefficient(constraint).abs().num_si(), 1)));
    all = all.unite(wider);
  }
  return all;
}

/// One convex set around `all` that is the same where `known` holds, or, if `roughly`, not much larger.
std::optional<isl::basic_set> hullOf(const isl::set &all, const isl::set &known, bool roughly) {
  const isl::set plain = call(isl_set_remove_divs, all).coalesce();
  if (disjunctsOf(plain).size() == 1) return disjunctsOf(plain)[0];
  const isl::basic_set hull = call(isl_set_simple_hull, plain.intersect_params(known));
  const isl::set inside = isl::set(hull).intersect_params(known);
  if (inside.is_subset(plain)) return hull;
  if (roughly)
    for (const isl::basic_set &part : disjunctsOf(plain))
      if (inside.is_subset(loosened(part))) return hull;
  return std::nullopt;
}

void addStep(const isl::set &all, Bounds &bounds) {
  const isl::val stride = all.stride(0);
  if (stride.le(islValue(1))) return;
  isl_stride_info *info = isl_set_get_stride_info(all.get(), 0);
  isl_aff *start = isl_stride_info_get_offset(info);
  isl_stride_info_free(info);
  const isl::aff offset = call(isl_aff_floor, start);
  bounds.step = stride.num_si();
  bounds.visited = bounds.visited.intersect(call(isl_pw_aff_zero_set, dimension(1, 0).sub(offset).mod(stride)));
  const isl::pw_aff phase = extend(call(isl_aff_project_domain_on_params, offset), 0);
  for (isl::pw_aff &lower : bounds.lower) lower = phase.add(lower.sub(phase).scale_down(stride).ceil().scale(stride));
}

} // namespace

int direction(const isl::aff &constraint) { return coefficient(constraint).sgn(); }

isl::set uniteWithin(const std::vector<isl::set> &parts, const isl::set &known) {
  isl::set all = isl::set::empty(parts.at(0).space());
  for (const isl::set &set : parts) {
    if (set.is_subset(all)) continue;
    for (const isl::basic_set &part : disjunctsOf(set))
      if (!isl::set(part).intersect_params(known).is_empty()) all = all.unite(part);
    all = all.coalesce();
  }
  return disjunctsOf(all).size() > 1 ? all.gist_params(known).coalesce() : all;
}

Bounds boundsOf(const isl::set &all, const isl::set &known, bool severalLeaves) {
  Bounds bounds{anyParameters(), {}, {}, 1, universe(1)};
  if (const std::optional<isl::basic_set> hull = hullOf(all, known, severalLeaves)) {
    bounds.visited = call(isl_set_remove_redundancies, isl::set(*hull).gist_params(known));
    for (const isl::basic_set &part : disjunctsOf(bounds.visited))
      for (const isl::aff &constraint : inequalitiesOf(part)) {
        const isl::val factor = coefficient(constraint);
        const isl::pw_aff rest = call(isl_aff_drop_dims, constraint, isl_dim_in, 0, 1);
        if (factor.is_zero()) bounds.entry = bounds.entry.intersect(nonNegative(rest).params());
        if (factor.is_pos()) bounds.lower.push_back(rest.neg().scale_down(factor).ceil());
        if (factor.is_neg()) bounds.upper.push_back(rest.scale_down(factor.neg()).floor());
      }
  }
  if (bounds.lower.empty() || bounds.upper.empty()) {
    const isl::set exact = call(isl_set_remove_divs, all).intersect_params(known).coalesce();
    bounds.entry = exact.params().coalesce();
    bounds.lower = {leastOf(exact, 0).value()};
    bounds.upper = {greatestOf(exact, 0).value()};
    const isl::pw_aff counter = dimension(1, 0);
    bounds.visited = counter.ge_set(extend(bounds.lower[0], 1)).intersect(counter.le_set(extend(bounds.upper[0], 1)));
    bounds.visited = bounds.visited.is_subset(exact) ? exact : bounds.visited.coalesce();
  }
  if (all.involves_locals()) addStep(all.intersect_params(known), bounds);
  return bounds;
}

namespace {

/// A constraint that some points of a loop break.
struct Border {
  isl::aff inside, outside;
  bool isWideInside, isWideOutside;
};

/// Those of `part` that are not in `seen`, which gets them.
std::vector<Border> newBorders(const isl::set &all, const isl::set &part, std::vector<isl::aff> &seen) {
  std::vector<Border> borders;
  for (const isl::basic_set &piece : disjunctsOf(part.coalesce()))
    for (const isl::aff &constraint : inequalitiesOf(piece)) {
      const auto same = [&](const isl::aff &other) {
        return call(isl_aff_plain_is_equal, other.get(), constraint.get()) != 0;
      };
      if (std::ranges::any_of(seen, same)) continue;
      seen.push_back(constraint);
      const isl::aff opposite = constraint.neg().add_constant(islValue(-1));
      if (!all.is_disjoint(nonNegative(opposite)))
        borders.push_back({constraint, opposite, !all.is_disjoint(atLeast(constraint, WidestBorder)),
                           !all.is_disjoint(atLeast(opposite, WidestBorder))});
    }
  return borders;
}

} // namespace

Partition partitionOf(const isl::set &all, const std::vector<isl::set> &cases, const std::vector<isl::set> &margins,
                      bool mayDivide) {
  Partition partition;
  std::vector<isl::aff> seen;
  isl::set steady = all;
  const auto keep = [&](const isl::aff &side) {
    if (steady.is_disjoint(nonNegative(side))) return;
    steady = steady.intersect(nonNegative(side));
    partition.steady.push_back(side);
  };
  for (const isl::set &each : cases) {
    if (all.is_subset(each)) continue;
    for (const Border &border : newBorders(all, each.intersect(all), seen)) {
      if (border.isWideInside && border.isWideOutside && mayDivide) return {border.inside, {}};
      if (border.isWideInside != border.isWideOutside) keep(border.isWideInside ? border.inside : border.outside);
    }
  }
  for (const isl::set &margin : margins) {
    if (steady.is_disjoint(margin) || steady.is_subset(margin)) continue;
    for (const Border &border : newBorders(all, margin.intersect(steady), seen)) {
      const auto skipsRows = [&] { // Those that a run-time offset puts outside the image.
        return direction(border.inside) == 0 && steady.intersect(nonNegative(border.inside)).is_subset(margin);
      };
      if (border.isWideOutside && (!border.isWideInside || skipsRows())) keep(border.outside);
    }
  }
  return partition;
}

} // namespace loopweave::scan
