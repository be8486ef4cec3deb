#include "analysis/dependence/Components.h"
#include "transforms/lower/Lower.h"
#include "transforms/lower/Shape.h"

namespace loopweave {
namespace {

struct AccumulatorAccess {
  int leaf = -1;
  const Access *access = nullptr;
  Route *route = nullptr;
  isl::map cells; ///< `{ [counters] -> [cell of its storage] }`
};

/// The accesses of some leaves to one variable, by storage.
std::map<int, std::vector<AccumulatorAccess>> touchesOf(const Region &region, Plan &plan, Span span, int variable) {
  std::map<int, std::vector<AccumulatorAccess>> found;
  for (int index = span.first; index < span.last; index++) {
    Leaf &leaf = plan.leaves[index];
    const std::vector<Access> &accesses = region.statements[leaf.statement].accesses;
    for (int number = 0; number < count(accesses); number++) {
      if (accesses[number].variable != variable) continue;
      Route &route = leaf.routes[number];
      const isl::map cells =
          route.cells.value_or(instanceOf(leaf).apply_range(withinKnownSize(region, accesses[number])));
      found[route.buffer].push_back(
          {index, &accesses[number], &route, keepIn(cells, rankIn(leaf.counters), rankOut(leaf.counters))});
    }
  }
  return found;
}

LeafPairs sameCell(const AccumulatorAccess &a, const AccumulatorAccess &b) {
  return {a.leaf, b.leaf, a.cells.apply_range(b.cells.reverse())};
}

/// Different iterations of the loop update one cell.
bool updatesCross(const Region &region, const Plan &plan, int loop, const std::vector<AccumulatorAccess> &touches) {
  for (const AccumulatorAccess &a : touches)
    for (const AccumulatorAccess &b : touches)
      if (&b <= &a && a.access->isWrite && b.access->isWrite && commute(region, *a.access, *b.access) &&
          !carriedAt(plan, sameCell(a, b), plan.depthOf(loop)).is_empty())
        return true;
  return false;
}

/// Divides accesses into groups that have no cell in common within one run of a loop. Like updates of different members
/// stay together, and so share their partial results. So do those to a scalar, which a clause can name only once.
std::vector<std::vector<AccumulatorAccess>> byCells(const Region &region, const Plan &plan, int loop,
                                                    const std::vector<AccumulatorAccess> &touches) {
  std::map<int, std::set<int>> linked;
  for (int a = 0; a < count(touches); a++) {
    linked[a];
    for (int b = 0; b < a; b++)
      if (((touches[a].access->member || rankOut(touches[a].cells) == 0) &&
           commute(region, *touches[a].access, *touches[b].access)) ||
          !mayShare(plan, plan.leaves[touches[a].leaf], plan.depthOf(loop), sameCell(touches[a], touches[b]).counters)
               .is_empty())
        linked[a].insert(b), linked[b].insert(a);
  }
  std::vector<std::vector<AccumulatorAccess>> groups;
  for (const std::vector<int> &members : components(linked)) {
    std::vector<AccumulatorAccess> &group = groups.emplace_back();
    for (const int member : members) group.push_back(touches[member]);
  }
  return groups;
}

/// An update of a member moves with its whole struct, so nothing else may go through the same site.
bool ownsItsSite(const Region &region, const Plan &plan, const AccumulatorAccess &update,
                 const std::vector<const AccumulatorAccess *> &updates) {
  return std::ranges::all_of(region.statements[plan.leaves[update.leaf].statement].accesses, [&](const Access &other) {
    return other.variable != update.access->variable || (other.site >= 0 && other.site != update.access->site) ||
           std::ranges::any_of(updates, [&](const AccumulatorAccess *each) { return each->access == &other; });
  });
}

void accumulate(const Region &region, Plan &plan, int loop, int storage,
                const std::vector<AccumulatorAccess> &touches) {
  const int depth = plan.depthOf(loop);
  if (storage >= 0 && plan.scopeDepth(plan.buffers[storage]) > depth) return;
  std::vector<const AccumulatorAccess *> updates;
  bool crosses = false;
  for (const AccumulatorAccess &a : touches) {
    if (!commute(region, *a.access, *(updates.empty() ? &a : updates[0])->access) || a.route->outside || a.route->owner)
      continue;
    updates.push_back(&a);
    for (const AccumulatorAccess *b : updates) crosses = crosses || !carriedAt(plan, sameCell(a, *b), depth).is_empty();
  }
  if (!crosses) return;
  // A thread's array serves all the loops of its team.
  if (const std::vector<int> &outer = updates[0]->route->accumulators;
      plan.joinsTeam(loop) && !outer.empty() && !plan.buffers[outer.back()].isScalar() && !plan.loops[loop].vector)
    return;
  // Partial results are no use to an access that wants the real one.
  for (const AccumulatorAccess &other : touches)
    for (const AccumulatorAccess *update : updates)
      if (!contains(updates, &other) &&
          !mayShare(plan, plan.leaves[other.leaf], depth, sameCell(other, *update).counters).is_empty())
        return;

  Buffer buffer{Buffer::Kind::Accumulator, updates[0]->access->variable, loop, {}, -1, updates[0]->access->reduction};
  buffer.member = updates[0]->access->member;
  if (buffer.member &&
      (plan.loops[loop].onDevice() || std::ranges::any_of(updates, [&](const AccumulatorAccess *update) {
         return !ownsItsSite(region, plan, *update, updates);
       })))
    return;
  const int fields = storage < 0 ? region.variables[buffer.variable].fieldRank : 0;
  LeafCells used;
  for (const AccumulatorAccess *update : updates)
    include(used[update->leaf], keepOut(update->cells, 0, rankOut(update->cells) - fields));
  if (!fitBox(plan, used, buffer)) return;
  // Threads can each have an array, or on a device update it atomically; lanes have only a scalar.
  const bool nested = !updates[0]->route->accumulators.empty() && !plan.loops[loop].onDevice();
  if (!buffer.isScalar() && (plan.loops[loop].vector || storage >= 0 || nested)) return;
  for (const AccumulatorAccess *update : updates) update->route->accumulators.push_back(count(plan.buffers));
  plan.buffers.push_back(buffer);
}

/// A sum or product whose order changes could overflow where the source's did not, if it is worked out in a signed
/// type.
void markWrapping(const Region &region, const Plan &plan, const std::vector<AccumulatorAccess> &touches) {
  const auto overflows = [&](const AccumulatorAccess &touch) {
    const Variable &variable = region.variables[touch.access->variable];
    const bool isSigned = variable.isInteger && (variable.bytes < 4 || !variable.unsignedType.empty());
    return isSigned && commute(region, *touch.access, *touch.access) &&
           (touch.access->reduction == Reduction::Add || touch.access->reduction == Reduction::Multiply);
  };
  bool reordered = false;
  for (const AccumulatorAccess &a : touches)
    for (const AccumulatorAccess &b : touches) {
      if (reordered || !overflows(a) || !overflows(b) || !a.access->isWrite || !b.access->isWrite) continue;
      const isl::map pairs = a.access->cells.apply_range(b.access->cells.reverse());
      LeafPairs ordered =
          pairsOf(plan, a.leaf, b.leaf,
                  inSourceOrder(region, plan.leaves[a.leaf].statement, plan.leaves[b.leaf].statement, pairs));
      const int depth = a.route->buffer < 0 ? 0 : plan.scopeDepth(plan.buffers[a.route->buffer]);
      ordered.counters =
          mayShare(plan, plan.leaves[a.leaf], depth, ordered.counters.intersect(sameCell(a, b).counters));
      reordered = findInversion(plan, ordered, depth).has_value();
    }
  for (const AccumulatorAccess &touch : touches) {
    touch.route->wraps = reordered && overflows(touch);
    if (const Variable &variable = region.variables[touch.access->variable];
        touch.route->wraps && variable.isPacked && variable.bytes >= 4)
      throw Refusal(touch.access->location, "the packed member '" + variable.name +
                                                "' cannot be updated in another order; sum into a local variable");
    if (!touch.route->wraps || !touch.access->cannotWrap) continue;
    if (region.variables[touch.access->variable].bytes >= 4)
      throw Refusal(touch.access->location,
                    "in another order, the update of " + touch.access->spelling +
                        " could overflow in the function that takes it; write it out in the loop, or make it unsigned");
    if (touch.route->accumulators.empty())
      throw Refusal(touch.access->location,
                    "in another order, the update of " + touch.access->spelling +
                        " could overflow 'int'; write it out in the loop, or cast its term to 'unsigned'");
  }
}

} // namespace

void addAccumulators(const Dataflow &flow, Plan &plan) {
  const Region &region = flow.region;
  std::set<int> reduced;
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses)
      if (commute(region, access, access)) reduced.insert(access.variable);
  for (const int variable : reduced) {
    for (const int loop : plan.liveLoops())
      if (plan.loops[loop].concurrency())
        for (const auto &[storage, touches] : touchesOf(region, plan, plan.leavesOf(loop), variable))
          if (updatesCross(region, plan, loop, touches))
            for (const std::vector<AccumulatorAccess> &group : byCells(region, plan, loop, touches))
              accumulate(region, plan, loop, storage, group);
    for (const auto &[storage, touches] : touchesOf(region, plan, {0, count(plan.leaves)}, variable))
      markWrapping(region, plan, touches);
  }
}

} // namespace loopweave
