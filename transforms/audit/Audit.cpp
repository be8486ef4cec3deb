#include "transforms/audit/Audit.h"

#include "transforms/lower/Shape.h"

namespace loopweave {
namespace {

/// The loop of each counter of a leaf.
std::vector<int> loopsByCounter(const Plan &plan, const Leaf &leaf) {
  std::vector<int> loops;
  for (const int loop : leaf.loops) loops.insert(loops.end(), plan.loops[loop].width, loop);
  return loops;
}

bool accumulatesIn(const Plan &plan, const Route &route, int loop) {
  return std::ranges::any_of(route.accumulators, [&](int buffer) { return plan.buffers[buffer].scope == loop; });
}

/// Loops may have been flattened into one, so they are compared counter by counter.
bool runsAlike(const Plan &judged, const Leaf &before, const Plan &finished, const Leaf &after) {
  const std::vector<int> old = loopsByCounter(judged, before), now = loopsByCounter(finished, after);
  if (before.statement != after.statement || old.size() != now.size() ||
      (before.counters.get() != after.counters.get() && !before.counters.is_equal(after.counters)))
    return false;
  return std::ranges::all_of(interval(0, count(old)), [&](int counter) {
    const Loop &was = judged.loops[old[counter]], &is = finished.loops[now[counter]];
    if (was.cutPoints != is.cutPoints) return false;
    return !is.concurrency() ||
           (was.concurrency() && std::ranges::equal(before.routes, after.routes, [&](const Route &a, const Route &b) {
              return !accumulatesIn(judged, a, old[counter]) || accumulatesIn(finished, b, now[counter]);
            }));
  });
}

/// Each access has the buffer that it had, for the same lifetime, or has gone to a cache.
bool storesAlike(const Plan &judged, const Leaf &before, const Plan &finished, const Leaf &after) {
  return std::ranges::equal(before.routes, after.routes, [&](const Route &a, const Route &b) {
    if (b.buffer >= 0 && finished.buffers[b.buffer].kind == Buffer::Kind::Cache) return true;
    if (a.buffer < 0) return b.buffer < 0;
    return a.buffer == b.buffer && judged.counterCount(before, judged.scopeDepth(judged.buffers[a.buffer])) ==
                                       finished.counterCount(after, finished.scopeDepth(finished.buffers[b.buffer]));
  });
}

int sharedCounters(const Plan &plan, const Leaf &a, const Leaf &b) {
  return plan.counterCount(a, commonDepth(a.loops, b.loops));
}

Fault auditOrder(const Region &region, const Plan &judged, const Plan &finished) {
  std::vector<Leaf> leaves = finished.leaves;
  std::erase_if(leaves, [&](const Leaf &leaf) { return leaf.statement >= count(region.statements); });
  if (leaves.size() != judged.leaves.size()) return "a statement was added or lost after the proof";
  for (int index = 0; index < count(leaves); index++) {
    const Leaf &before = judged.leaves[index], &after = leaves[index];
    if (!runsAlike(judged, before, finished, after) ||
        (index > 0 && sharedCounters(judged, judged.leaves[index - 1], before) !=
                          sharedCounters(finished, leaves[index - 1], after)))
      return "a statement runs in another order than was proved";
    if (!storesAlike(judged, before, finished, after)) return "a statement uses other storage than was proved";
  }
  return std::nullopt;
}

} // namespace

const Route *judgedRoute(const Region &region, const Plan &judged, const Plan &finished, const Use &use) {
  const auto isUsers = [&](const Leaf &each) { return each.statement < count(region.statements); };
  if (!isUsers(finished.leaves[use.leaf])) return nullptr;
  const auto leaf = std::count_if(finished.leaves.begin(), finished.leaves.begin() + use.leaf, isUsers);
  return &judged.leaves[leaf].routes[use.route - finished.leaves[use.leaf].routes.data()];
}

isl::map elementsOf(const Region &region, const Plan &judged, const Plan &finished, const Use &use) {
  if (const Route *route = judgedRoute(region, judged, finished, use); route && route->cells && use.buffer >= 0)
    return *route->cells;
  const Variable &variable = region.variables[use.access->variable];
  const isl::map elements =
      instanceOf(finished.leaves[use.leaf])
          .apply_range(keepOut(use.access->cells, 0, rankOut(use.access->cells) - variable.fieldRank));
  const std::optional<isl::set> existing = use.access->certain ? std::nullopt : existingElements(variable);
  return existing ? elements.intersect_range(*existing) : elements;
}

Fault audit(const Dataflow &flow, const Plan &judged, const Plan &finished, const std::set<int> &registers) {
  Fault fault = auditOrder(flow.region, judged, finished);
  for (int buffer = 0; buffer < count(finished.buffers) && !fault; buffer++) {
    const bool isCache = finished.buffers[buffer].kind == Buffer::Kind::Cache;
    if (isCache) fault = auditCache(flow, judged, finished, buffer);
    if (!fault && (isCache || registers.contains(buffer)))
      fault = auditLayout(flow, judged, finished, buffer, registers.contains(buffer));
  }
  if (!fault) fault = auditPadding(flow, finished);
  if (!fault) fault = auditStreams(flow.region, finished);
  return fault;
}

} // namespace loopweave
