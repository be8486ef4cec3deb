// Decides how each store that `stream` names goes around the cache: a line at a time, or an element at a time. Either
// way it reaches memory later than the user's text says, so nothing may touch that memory in between.
#include "transforms/lower/Lower.h"
#include "transforms/prepare/Pieces.h"

namespace loopweave {

static int writesOf(const Statement &statement) {
  return static_cast<int>(std::ranges::count_if(statement.accesses, &Access::isWrite));
}

/// The accesses to the user's memory that may come between a store and the end of `leaves`.
static std::vector<const Access *> accessesAfter(const Region &region, const Plan &plan, int leaf, const Access &store,
                                                 Span leaves) {
  std::vector<const Access *> found;
  for (int other = leaves.first; other < leaves.last; other++) {
    const Statement &statement = plan.statementOf(region, plan.leaves[other]);
    if (other == leaf && writesOf(statement) == 1) continue;
    for (int index = 0; index < count(statement.accesses); index++) {
      const Route &route = plan.leaves[other].routes[index];
      const Access &access = statement.accesses[index];
      const bool isStore = other == leaf && (storeAlike(access, store) || access.site == store.site);
      if (!isStore && (route.buffer < 0 || route.outside || route.owner)) found.push_back(&access);
    }
  }
  return found;
}

static void markStore(const Region &region, Plan &plan, int leaf, int index, const Directive &directive,
                      Separations &separations) {
  const Leaf &self = plan.leaves[leaf];
  const Statement &statement = plan.statementOf(region, self);
  const Access &store = statement.accesses[index];
  const Variable &variable = region.variables[store.variable];
  const auto refuse = [&](const std::string &reason) {
    throw Refusal(directive.location, directive.spelling() + " " + reason, {{store.location, "the store is here"}});
  };
  if (std::ranges::any_of(self.loops, [&](int loop) { return plan.loops[loop].onDevice(); }))
    refuse("is for a CPU's caches, and this store runs on the GPU");
  if (!variable.isPlain || variable.fieldRank > 0 || store.site < 0)
    refuse("needs stores of whole elements of plain data");
  if (!store.certain || !store.cells.is_single_valued() || !statement.effects.empty() ||
      !isInEveryInstance(store, statement))
    refuse("needs a store that happens in every iteration, at a place that the data does not choose");

  const auto meets = [&](const Access *other) {
    return other->variable == store.variable && !other->cells.range().is_disjoint(store.cells.range());
  };
  std::vector<const Access *> between = accessesAfter(region, plan, leaf, store, {leaf, leaf + 1});
  if (std::ranges::any_of(between, meets))
    refuse("cannot hold back a store whose element the same statement uses again");

  // The judge has shown that lanes do not touch each other's elements, which leaves the rest of the same iteration.
  Route::Streaming how = Route::Streaming::Elements;
  const auto lanes = std::ranges::find_if(self.loops, [&](int loop) { return plan.loops[loop].vector.has_value(); });
  if (lanes != self.loops.end() && lanes + 1 == self.loops.end() && !plan.loops[*lanes].parallel &&
      CacheLine % variable.bytes == 0) {
    const auto rest = accessesAfter(region, plan, leaf, store, {leaf, plan.leavesOf(*lanes).last});
    if (std::ranges::none_of(rest, meets)) how = Route::Streaming::Lines, between = rest;
  }
  if (how == Route::Streaming::Elements && variable.bytes % 4 != 0)
    refuse("can store elements of this size only from a vectorized innermost loop");
  for (const Access *other : between) separations.keepApart(store.variable, other->variable);
  plan.leaves[leaf].routes[index].streaming = how;
}

void markStreams(const Region &region, const Schedule &schedule, Plan &plan, Separations &separations) {
  for (const auto &[variable, leastBytes, directive] : schedule.streams) {
    bool any = false;
    for (int leaf = 0; leaf < count(plan.leaves); leaf++)
      for (int index = 0; index < count(plan.leaves[leaf].routes); index++) {
        const Access &access = plan.statementOf(region, plan.leaves[leaf]).accesses[index];
        const Route &route = plan.leaves[leaf].routes[index];
        if (access.variable != variable || !access.isWrite || route.buffer >= 0 || !route.accumulators.empty() ||
            route.wraps)
          continue;
        markStore(region, plan, leaf, index, directive, separations);
        plan.leaves[leaf].routes[index].streamsFrom = leastBytes;
        any = true;
      }
    if (!any)
      throw Refusal(directive.location, directive.spelling() + " comes to nothing: " + region.variables[variable].name +
                                            " has shrunk to a buffer");
  }
}

} // namespace loopweave
