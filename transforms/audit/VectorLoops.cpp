// What a vector loop does beyond its statements: it runs spare lanes, or holds stores back.
#include "transforms/audit/Audit.h"
#include "transforms/lower/Device.h"
#include "transforms/prepare/Pieces.h"

namespace loopweave {
namespace {

/// `{ [counters] -> [lifetime..., index...] }`
isl::map placesOf(const Plan &plan, const Use &use) {
  const Leaf &leaf = plan.leaves[use.leaf];
  const isl::map places = use.buffer < 0
                              ? use.cells
                              : concat(countersOf(leaf).apply_range(lifetimeOf(plan, plan.buffers[use.buffer], leaf)),
                                       indicesIn(plan, plan.buffers[use.buffer], leaf, use.cells));
  return keepIn(places, rankIn(leaf.counters), rankOut(leaf.counters));
}

/// `{ [the other counters] -> [values] }`, if all lanes have the same.
std::optional<isl::map> sameInAllLanes(const isl::map &values) {
  const isl::map shared = keepIn(values, 0, rankIn(values) - 1);
  return shared.is_single_valued() ? std::optional(shared) : std::nullopt;
}

/// Whether the use walks along one row of its buffer, and the cells that spare lanes would reach are not `used`.
bool spareLanesFit(const Plan &plan, const Use &use, const isl::set &used) {
  const Leaf &leaf = plan.leaves[use.leaf];
  const Buffer &buffer = plan.buffers[use.buffer];
  if (leaf.loops.empty() || buffer.axes.empty() || std::ranges::any_of(buffer.axes, &BufferAxis::ring)) return false;
  const std::int64_t lanes = plan.loops[leaf.loops.back()].tileSize;
  const isl::map places = placesOf(plan, use);
  const int lane = rankIn(places) - 1, column = rankOut(places) - 1;
  const std::optional<isl::map> row = sameInAllLanes(keepOut(places, 0, column));
  if (constantOf(buffer.axes.back().size) != lanes || !row ||
      !keepOut(places, column, 1).is_subset(slice(lane + 1, lane, 1)))
    return false;
  const isl::set tile = nonNegative(dimension(1, 0)).intersect(dimension(1, 0).lt_set(constant(1, lanes)));
  const isl::map spare = allPairs(row->domain(), tile).subtract(unflatten(places.domain(), lane));
  return concat(*row, spare).range().is_disjoint(used);
}

Fault auditPaddingOf(const Plan &plan, const std::vector<Use> &uses, const std::string &name) {
  std::map<int, std::optional<isl::set>> used; // By padded buffer.
  const auto isPadded = [&](const Use &use) { return use.buffer >= 0 && plan.buffers[use.buffer].padded; };
  for (const Use &use : uses)
    if (isPadded(use)) include(used[use.buffer], placesOf(plan, use).range());
  for (auto &[buffer, cells] : used) cells = cells.value().coalesce();
  for (const Use &use : uses) {
    // Any store into a padded buffer fills the rest of its row.
    const bool hasSpareLanes =
        (isPadded(use) && use.isWrite) ||
        std::ranges::any_of(plan.leaves[use.leaf].loops, [&](int loop) { return plan.loops[loop].padded; });
    if (!hasSpareLanes || (!use.isWrite && sameInAllLanes(placesOf(plan, use)))) continue;
    if (!isPadded(use) || !spareLanesFit(plan, use, used.at(use.buffer).value()))
      return "the spare lanes of a vector loop would touch elements of " + name + " that are not spare";
  }
  return std::nullopt;
}

/// Whether an access of leaf `other` may touch the element between the store and its arrival in memory.
bool overtakes(const Region &region, const Plan &plan, int leaf, int store, int other, int access) {
  const Leaf &first = plan.leaves[leaf], &second = plan.leaves[other];
  const Statement &statement = plan.statementOf(region, first);
  const Access &held = statement.accesses[store], &later = plan.statementOf(region, second).accesses[access];
  if (later.variable != held.variable || !reachesVariable(second.routes[access])) return false;
  // A statement with one store makes it last.
  if (other == leaf && (std::ranges::count_if(statement.accesses, &Access::isWrite) == 1 || later.site == held.site ||
                        storeAlike(later, held)))
    return false;
  const int depth = count(first.loops) - (first.routes[store].streaming == Route::Streaming::Lines ? 1 : 0);
  const LeafPairs pairs = pairsOf(plan, leaf, other, held.cells.apply_range(later.cells.reverse()));
  return !mayShare(plan, first, depth, pairs.counters).is_empty();
}

} // namespace

Fault auditPadding(const Dataflow &flow, const Plan &plan) {
  if (std::ranges::none_of(plan.loops, &Loop::padded) && std::ranges::none_of(plan.buffers, &Buffer::padded))
    return std::nullopt;
  for (const Leaf &leaf : plan.leaves)
    for (const int loop : leaf.loops)
      if (plan.loops[loop].padded && loop != leaf.loops.back()) return "a loop with spare lanes is not innermost";
  for (int variable = 0; variable < count(flow.region.variables); variable++)
    if (Fault fault = auditPaddingOf(plan, usesOfVariable(flow, plan, variable), flow.region.variables[variable].name))
      return fault;
  return std::nullopt;
}

Fault auditStreams(const Region &region, const Plan &plan) {
  for (int leaf = 0; leaf < count(plan.leaves); leaf++)
    for (int store = 0; store < count(plan.leaves[leaf].routes); store++) {
      const Route::Streaming how = plan.leaves[leaf].routes[store].streaming;
      if (how == Route::Streaming::No) continue;
      const int end = how == Route::Streaming::Lines ? plan.leavesOf(plan.leaves[leaf].loops.back()).last : leaf + 1;
      for (int other = leaf; other < end; other++)
        for (int access = 0; access < count(plan.leaves[other].routes); access++)
          if (overtakes(region, plan, leaf, store, other, access))
            return plan.statementOf(region, plan.leaves[other]).accesses[access].spelling +
                   " would overtake a streamed store";
    }
  return std::nullopt;
}

} // namespace loopweave
