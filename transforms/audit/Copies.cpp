// A cache changes nothing if its copies enclose all of an iteration's accesses to the elements that they move.
#include "transforms/audit/Audit.h"

namespace loopweave {
namespace {

class CacheAudit {
public:
  CacheAudit(const Dataflow &flow, const Plan &judged, const Plan &plan, int index)
      : flow(flow), region(flow.region), plan(plan), index(index), cache(plan.buffers[index]),
        variable(region.variables[cache.variable]), span(plan.leavesOf(cache.scope)), depth(plan.scopeDepth(cache)),
        outer(plan.counterCount(plan.leaves[span.first], depth)), uses(usesOfVariable(flow, plan, cache.variable)) {
    const int home = homeOf(judged, *std::ranges::find(uses, index, &Use::buffer));
    std::erase_if(uses, [&](const Use &use) { return use.buffer != index && homeOf(judged, use) != home; });
    for (const Use &use : uses) {
      mixesHomes |= homeOf(judged, use) != home;
      const Leaf &leaf = plan.leaves[use.leaf];
      elements.push_back(keepIn(elementsOf(region, judged, plan, use), rankIn(leaf.counters), rankOut(leaf.counters)));
    }
  }

  Fault run() const {
    const std::string name = "the copy of " + variable.name;
    if (mixesHomes) return name + " stands for two kinds of storage";
    if (!copiesEncloseUses()) return name + " is used before it is filled or after it is emptied";
    const isl::map filled = gather([&](const Use &use) { return isOwnCopy(use) && use.isWrite; }),
                   emptied = gather([&](const Use &use) { return isOwnCopy(use) && !use.isWrite; }),
                   touched = gather([&](const Use &use) { return !isOwnCopy(use); }),
                   written = gather([&](const Use &use) { return !isOwnCopy(use) && use.isWrite; });
    if (filled.is_empty() ? needsEarlierValues() : !filled.is_equal(touched))
      return name + " is not filled with just the elements that are used";
    if (!emptied.is_equal(written)) return name + " does not write back just the elements that are written";
    if (isBypassed(touched, written)) return "an access goes round " + name;
    if (copiesRace()) return name + " is filled or emptied while another thread uses its elements";
    return std::nullopt;
  }

private:
  /// The private buffer in which the values of a use live when they are in no cache, or -1 for the variable.
  int homeOf(const Plan &judged, const Use &use) const {
    if (use.buffer < 0) return -1;
    if (const Route *route = judgedRoute(region, judged, plan, use)) return route->buffer;
    const std::vector<Route> &routes = plan.leaves[use.leaf].routes;
    const int under = std::min(routes[0].buffer, routes[1].buffer);
    return under >= 0 && plan.buffers[under].kind == Buffer::Kind::Private ? under : -1;
  }

  /// The cache that a leaf fills or empties, or -1. The storage on the other side was made earlier.
  int copiedBy(const Use &use) const {
    const Leaf &leaf = plan.leaves[use.leaf];
    return leaf.statement < count(region.statements) ? -1 : std::max(leaf.routes[0].buffer, leaf.routes[1].buffer);
  }
  bool isOwnCopy(const Use &use) const { return copiedBy(use) == index; }
  bool isInside(const Use &use) const { return use.leaf >= span.first && use.leaf < span.last; }

  /// `{ [scope] -> [element] }` over some uses of the cache.
  isl::map gather(const std::function<bool(const Use &)> &wanted) const {
    isl::map all = noPairs(outer, rankOut(elements.front()));
    for (int use = 0; use < count(uses); use++)
      if (uses[use].buffer == index && wanted(uses[use])) all = all.unite(keepIn(elements[use], 0, outer));
    return all.coalesce();
  }

  bool copiesEncloseUses() const {
    for (const Use &use : uses) {
      if (use.buffer != index) continue;
      if (!isInside(use)) return false;
      for (const Use &copy : uses)
        if (copy.buffer == index && isOwnCopy(copy) && copy.leaf != use.leaf &&
            (copy.isWrite != (copy.leaf < use.leaf) ||
             commonDepth(plan.leaves[copy.leaf].loops, plan.leaves[use.leaf].loops) != depth))
          return false;
    }
    return true;
  }

  /// Whether a statement needs a value that its own iteration of the scope has not written.
  bool needsEarlierValues() const {
    if (variable.fieldRank > 0 || !isWritten(region, cache.variable)) return true;
    for (const Use &use : uses) {
      const Leaf &leaf = plan.leaves[use.leaf];
      if (!isInside(use) || use.buffer < index || leaf.statement >= count(region.statements)) continue;
      const auto access = static_cast<int>(use.route - leaf.routes.data());
      if (!flow.liveIn(leaf.statement, access).is_disjoint(leaf.counters.domain())) return true;
      for (const Flow &each : flow.flows)
        if (each.reader == leaf.statement && each.access == access &&
            (use.access->reduction != Reduction::None ||
             !each.seen.reverse().apply_range(keepOut(leaf.counters, 0, outer)).is_subset(runsInside(each.writer))))
          return true;
    }
    return false;
  }

  /// `{ [instance] -> [scope] }`
  isl::map runsInside(int statement) const {
    isl::map all = noPairs(rank(region.statements[statement].domain), outer);
    for (int leaf = span.first; leaf < span.last; leaf++)
      if (plan.leaves[leaf].statement == statement) all = all.unite(keepOut(plan.leaves[leaf].counters, 0, outer));
    return all;
  }

  bool isBypassed(const isl::map &touched, const isl::map &written) const {
    for (int number = 0; number < count(uses); number++) {
      const Use &use = uses[number];
      if (!isInside(use) || use.buffer >= index || isOwnCopy(use)) continue;
      if (use.buffer >= 0 && copiedBy(use) == use.buffer) continue; // Filling another copy changes no element.
      const isl::map pairs =
          keepIn(elements[number], 0, outer).apply_range((use.isWrite ? touched : written).reverse());
      if (!mayShare(plan, plan.leaves[use.leaf], depth, pairs).is_empty()) return true;
    }
    return false;
  }

  bool copiesRace() const {
    for (int a = 0; a < count(uses); a++)
      for (int b = 0; b < count(uses) && isOwnCopy(uses[a]); b++)
        if (uses[a].buffer == uses[b].buffer && (uses[a].isWrite || uses[b].isWrite) && mayRunAtOnce(a, b)) return true;
    return false;
  }

  bool mayRunAtOnce(int a, int b) const {
    const std::vector<int> &path = plan.leaves[uses[a].leaf].loops;
    const int first = uses[a].buffer < 0 ? 0 : plan.scopeDepth(plan.buffers[uses[a].buffer]);
    std::optional<LeafPairs> pairs;
    for (int level = first; level < commonDepth(path, plan.leaves[uses[b].leaf].loops); level++) {
      if (!plan.loops[path[level]].concurrency()) continue;
      if (!pairs) pairs = {uses[a].leaf, uses[b].leaf, elements[a].apply_range(elements[b].reverse())};
      if (!carriedAt(plan, *pairs, level).is_empty()) return true;
    }
    return false;
  }

  const Dataflow &flow;
  const Region &region;
  const Plan &plan;
  const int index;
  const Buffer &cache;
  const Variable &variable;
  const Span span;
  const int depth, outer;
  bool mixesHomes = false;
  std::vector<Use> uses;          ///< Of the storage that the cache stands for, and of all its caches.
  std::vector<isl::map> elements; ///< For each use, `{ [counters] -> [element] }`.
};

} // namespace

Fault auditCache(const Dataflow &flow, const Plan &judged, const Plan &plan, int buffer) {
  return CacheAudit(flow, judged, plan, buffer).run();
}

} // namespace loopweave
