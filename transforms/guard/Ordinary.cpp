#include "transforms/guard/Ordinary.h"

#include "transforms/scan/context/Translator.h"

namespace loopweave::guard {

/// One convex set that holds each large call that passes, unless that has a negative parameter.
static std::optional<isl::set> ordinaryCalls(const Region &region, const Guard &guard) {
  const auto hull = [](const isl::set &calls) { return isl::set(call(isl_set_simple_hull, calls)); };
  isl::set ordinary = guard.known, passing = isl::set::empty(ordinary.space());
  for (const Statement &statement : region.statements) {
    if (statement.loops.empty()) continue;
    const isl::set large = largeCallsOf(region, statement), own = large.intersect(guard.assumed).coalesce();
    if (own.is_empty() || own.is_subset(passing)) continue;
    ordinary = ordinary.intersect(hull(own).gist(hull(large)));
    passing = passing.unite(own);
  }
  for (const Parameter &each : region.parameters)
    passing = passing.intersect(nonNegative(parameter(0, each.name)).params());
  return passing.is_subset(ordinary) && !guard.known.is_subset(ordinary) ? std::optional(ordinary) : std::nullopt;
}

Plan forOrdinaryCalls(const Region &region, Plan plan, Guard &guard) {
  constexpr unsigned Intricate = 4;
  const auto isIntricate = [](const Leaf &leaf) { return leaf.counters.n_basic_map() >= Intricate; };
  if (std::ranges::none_of(plan.leaves, isIntricate) || guard.known.is_subset(guard.assumed)) return plan;
  const std::optional<isl::set> ordinary = ordinaryCalls(region, guard);
  if (!ordinary) return plan;
  bool gains = false;
  for (Leaf &leaf : plan.leaves) {
    if (!isIntricate(leaf)) continue;
    const isl::map live = leaf.counters.intersect_params(*ordinary).coalesce();
    if (live.is_empty() || live.n_basic_map() >= leaf.counters.n_basic_map()) continue;
    leaf.counters = live;
    gains = true;
  }
  if (!gains) return plan;
  guard.tests.push_back(
      {scan::Translator(region).test(*ordinary, guard.known), "a loop has next to nothing to do", false});
  guard.known = *ordinary;
  return plan;
}

} // namespace loopweave::guard
