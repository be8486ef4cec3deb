// Each group of leaves that passes values through a variable gets a buffer, scoped to the deepest loop that no value
// crosses. Values that come from outside the group, or are wanted outside it, go through the variable itself.
#include "analysis/dependence/Components.h"
#include "analysis/model/Blocks.h"
#include "transforms/lower/Device.h"
#include "transforms/lower/Lower.h"
#include "transforms/lower/Shape.h"

namespace loopweave {
namespace {

struct LeafGroup {
  std::vector<int> leaves;
  int recomputedIn = -1; ///< The loop, each iteration of which has its own values.
  const Web *web = nullptr;
  int buffer = -1;
};

/// Chooses the storage of one variable.
class StorageChooser {
public:
  StorageChooser(const Dataflow &flow, Plan &plan, int variable)
      : flow(flow), region(flow.region), plan(plan), variable(variable), self(region.variables[variable]) {}

  void run(bool cached) {
    for (const Web &web : flow.webs)
      if (web.variable == variable && web.movable) findGroups(web);
    const bool recomputed = std::ranges::any_of(groups, [](const LeafGroup &group) { return group.recomputedIn >= 0; });
    const bool divided =
        std::ranges::any_of(groups, [](const LeafGroup &group) { return group.web->depth > 0 || group.web->shared; });
    const bool needsDivision = divided && (recomputed || !keepsOrderInPlace());
    for (LeafGroup &group : groups) {
      const bool required = self.localDepth >= 0 || needsDivision || group.recomputedIn >= 0;
      const bool wanted = flow.isTemporary(variable) && !self.axes.empty() && !cached && !self.resident;
      if (required || wanted) allocate(group, needsDivision ? group.web->depth : 0, required);
    }
    chooseOwners();
  }

private:
  template <class Visit> void forEachAccess(int leaf, const Visit &visit) const {
    const std::vector<Access> &accesses = region.statements[plan.leaves[leaf].statement].accesses;
    for (int index = 0; index < count(accesses); index++)
      if (accesses[index].variable == variable) visit(accesses[index], index);
  }

  /// The pairs of iterations between which a value of the variable passes.
  LeafPairs values(int writer, int reader) const {
    isl::map all = noPairs(rankIn(plan.leaves[writer].counters), rankIn(plan.leaves[reader].counters));
    for (const Flow &each : flow.flows)
      if (each.writer == plan.leaves[writer].statement && each.reader == plan.leaves[reader].statement &&
          flow.variableOf(each) == variable && !flow.isRepeat(each))
        all = all.unite(each.seen.reverse());
    return pairsOf(plan, writer, reader, tidy(all));
  }

  void findGroups(const Web &web) {
    std::vector<int> rest;
    for (int leaf = 0; leaf < count(plan.leaves); leaf++)
      if (contains(web.statements, plan.leaves[leaf].statement)) rest.push_back(leaf);
    for (;;) {
      int scope = -1;
      for (const int leaf : rest)
        if (const int own = plan.leaves[leaf].scope;
            own >= 0 && writes(region.statements[plan.leaves[leaf].statement], variable))
          scope = scope < 0 || plan.depthOf(own) < plan.depthOf(scope) ? own : scope;
      if (scope < 0) break;
      LeafGroup &group = groups.emplace_back(LeafGroup{{}, scope, &web});
      std::erase_if(rest, [&](int leaf) {
        if (contains(plan.leaves[leaf].loops, scope)) group.leaves.push_back(leaf);
        return contains(group.leaves, leaf);
      });
    }
    std::map<int, std::set<int>> linked;
    for (const int a : rest) {
      linked[a];
      for (const int b : rest)
        if (a != b && !values(a, b).counters.is_empty()) linked[a].insert(b), linked[b].insert(a);
    }
    for (const std::vector<int> &leaves : components(linked)) groups.push_back({leaves, -1, &web});
  }

  /// Whether the variable would still work with no copy for any iteration.
  bool keepsOrderInPlace() const {
    std::map<int, std::optional<isl::map>> used, written;
    for (const LeafGroup &group : groups)
      for (const int leaf : group.leaves)
        for (const auto &[access, cells] : flow.blocksIn(plan.leaves[leaf].statement)) {
          if (access->variable == variable) include(used[leaf], cells);
          if (access->variable == variable && access->isWrite) include(written[leaf], cells);
        }
    const auto inverts = [&](int a, int b, const isl::map &pairs) {
      return findInversion(
          plan, pairsOf(plan, a, b, inSourceOrder(region, plan.leaves[a].statement, plan.leaves[b].statement, pairs)));
    };
    const auto onlyReduce = [&](int a, int b) {
      bool all = true;
      forEachAccess(a, [&](const Access &x, int) {
        forEachAccess(b, [&](const Access &y, int) { all = all && commute(region, x, y); });
      });
      return all;
    };
    for (const auto &[a, write] : written)
      for (const auto &[b, use] : used) {
        if (onlyReduce(a, b)) continue;
        const isl::map pairs = write.value().apply_range(use.value().reverse()).coalesce();
        if (inverts(a, b, pairs) || inverts(b, a, pairs.reverse())) return false;
      }
    return true;
  }

  void findScope(const LeafGroup &group, Buffer &buffer) const {
    const Leaf &first = plan.leaves[group.leaves.front()];
    const int least = group.recomputedIn < 0 ? 0 : plan.depthOf(group.recomputedIn) + 1;
    int depth = commonDepth(first.loops, plan.leaves[group.leaves.back()].loops);
    for (const int a : group.leaves)
      for (const int b : group.leaves) {
        const isl::map pairs = equalAt(values(a, b).counters, 0, plan.counterCount(first, least));
        while (depth > least && !pairs.is_subset(equalAt(pairs, 0, plan.counterCount(first, depth)))) depth--;
      }
    // Inside a tile of a fused loop, either each point has its own values or the scope ends at the tile.
    std::set<int> sharing; // The fused loops whose points share values. A tile of a tile has the same points.
    for (int level = 0; level < depth; level++) {
      const Loop &loop = plan.loops[first.loops[level]];
      if (buffer.pointsOf >= 0 && loop.group == plan.loops[buffer.pointsOf].group) buffer.pointsOf = -1;
      if (!loop.isCut() || loop.isCutAtRunTime()) continue;
      const bool ownPoints = buffer.pointsOf < 0 && !sharing.contains(loop.group) &&
                             std::ranges::all_of(
                                 group.leaves,
                                 [&](int index) {
                                   const Leaf &leaf = plan.leaves[index];
                                   const int position = plan.counterCount(leaf, level);
                                   return unflatten(flatten(keepOut(leaf.counters, 0, position + loop.width)),
                                                    rankIn(leaf.counters) + position)
                                       .is_single_valued();
                                 });
      if (ownPoints) {
        buffer.pointsOf = first.loops[level];
      } else {
        depth = std::max(least, level + (buffer.pointsOf < 0 ? 1 : 0));
        sharing.insert(loop.group);
      }
    }
    buffer.scope = depth > 0 ? first.loops[depth - 1] : -1;
  }

  /// The points of a leaf at which an access needs a value that no leaf of the group writes in the same lifetime.
  isl::set outsidePoints(const LeafGroup &group, const Leaf &leaf, int access) const {
    const int dims = rankIn(leaf.counters);
    const int counters = group.recomputedIn < 0 ? 0 : plan.counterCount(leaf, plan.depthOf(group.recomputedIn) + 1);
    const isl::map scopes = keepOut(leaf.counters, 0, counters); // { [instance] -> [lifetime] }
    isl::map outside = scopes.intersect_domain(flow.liveIn(leaf.statement, access));
    for (const Flow &each : flow.flows) {
      if (each.reader != leaf.statement || each.access != access) continue;
      isl::map wanted = each.seen.reverse().apply_range(scopes);
      for (const int writer : group.leaves)
        if (plan.leaves[writer].statement == each.writer)
          wanted = wanted.subtract(keepOut(plan.leaves[writer].counters, 0, counters));
      outside = outside.unite(each.seen.apply_range(wanted).intersect(scopes));
    }
    const isl::set points = leaf.points();
    return points
        .intersect(call(isl_set_add_dims, flatten(outside.coalesce()), isl_dim_set, rank(points) - dims - counters))
        .coalesce();
  }

  bool copiesWholeElements(const Access &access) const {
    return self.localDepth < 0 && self.fieldRank == 0 && access.cells.is_single_valued();
  }

  /// A buffer then spares the host from allocating and filling memory that nothing reads there. Threads can reduce
  /// into no buffer, though.
  bool isOnDeviceOnly() const {
    return self.allocation && std::ranges::all_of(plan.leaves, [&](const Leaf &leaf) {
             return std::ranges::none_of(plan.statementOf(region, leaf).accesses, [&](const Access &access) {
               return access.variable == variable && (kernelOf(plan, leaf) < 0 || commute(region, access, access));
             });
           });
  }

  /// An update that takes its first value from outside the buffer cannot go to a partial result.
  bool hindersAccumulator(const Buffer &buffer, int index, int number, const Route &route) const {
    const Leaf &leaf = plan.leaves[index];
    const Access &access = region.statements[leaf.statement].accesses[number];
    if (!route.outside || !commute(region, access, access)) return false;
    const LeafPairs updates = pairsOf(plan, index, index, access.cells.apply_range(access.cells.reverse()));
    return std::ranges::any_of(interval(plan.scopeDepth(buffer), count(leaf.loops)), [&](int level) {
      return plan.loops[leaf.loops[level]].concurrency() && !carriedAt(plan, updates, level).is_empty();
    });
  }

  /// By leaf and access.
  using Routes = std::map<std::pair<int, int>, Route>;

  const Access &accessAt(const Routes::key_type &key) const {
    return region.statements[plan.leaves[key.first].statement].accesses[key.second];
  }

  /// Sends a leaf's accesses to the next buffer. False if one could not get at a value that it needs from outside.
  bool addRoutes(const LeafGroup &group, int index, int expansion, Routes &routes) const {
    const Leaf &leaf = plan.leaves[index];
    const int dims = rankIn(leaf.counters);
    const isl::map instance = instanceOf(leaf), outer = slice(dims, 0, expansion);
    MapCache inBuffer([&](const isl::map &cells) {
      return instance.apply_range(concat(outer, keepOut(cells, 0, self.rank() - self.fieldRank)));
    });
    bool possible = true;
    forEachAccess(index, [&](const Access &access, int number) {
      Route &route = routes[{index, number}] = {count(plan.buffers), inBuffer(withinKnownSize(region, access))};
      route.fromStart = self.start == Variable::Start::Value;
      const int first = flow.firstAlike(leaf.statement, number);
      if (first >= 0 && first < number) {
        route.outside = routes.at({index, first}).outside;
      } else if (first >= 0) {
        if (const isl::set outside = outsidePoints(group, leaf, number); !outside.is_empty()) route.outside = outside;
      }
      if (!route.outside) return;
      route.fromStart =
          route.fromStart && keepDims(*route.outside, 0, dims).is_subset(flow.liveIn(leaf.statement, number));
      possible = possible && ((self.localDepth >= 0 && route.fromStart) ||
                              (copiesWholeElements(access) && (access.certain || route.fromStart || self.isLocal)));
    });
    return possible;
  }

  /// The write of an update fetches the old value for its read. False if it cannot.
  bool fetchForUpdates(Routes &routes) const {
    bool possible = true;
    for (auto &[key, route] : routes) {
      const Access &access = accessAt(key);
      if (access.isWrite || !route.outside) continue;
      const bool ownWrite = !access.cells.is_subset(access.crossing);
      const isl::map needed = access.cells.intersect_domain(keepDims(*route.outside, 0, rankIn(access.cells)));
      for (auto &[otherKey, other] : routes) {
        const Access &write = accessAt(otherKey);
        if (otherKey.first != key.first || !write.isWrite || write.cells.is_disjoint(needed)) continue;
        possible = possible && !ownWrite && write.cells.is_equal(access.cells);
        include(other.outside, *route.outside);
        other.outside = other.outside->coalesce();
        other.fromStart = other.fromStart && route.fromStart;
        route.fetched = true;
      }
    }
    return possible;
  }

  LeafCells cellsInBuffer(const Routes &routes, bool onlyWrites) const {
    std::map<int, std::vector<isl::map>> byLeaf;
    for (const auto &[key, route] : routes)
      if (const bool isWrite = accessAt(key).isWrite; isWrite || !onlyWrites)
        byLeaf[key.first].push_back(route.outside && !isWrite
                                        ? call(isl_map_subtract_domain, route.cells.value(), *route.outside)
                                        : route.cells.value());
    LeafCells all;
    for (const auto &[leaf, cells] : byLeaf)
      for (const MapBlock &block : blocksOf(cells)) addCells(plan, leaf, block.all, all);
    return all;
  }

  /// The copies of a scalar may lie in any order, so those of neighbouring lanes become neighbours.
  void turnTowardsLanes(Routes &routes) const {
    const auto depth = [&](const auto &each) { return plan.leaves[each.first.first].loops.size(); };
    const auto &[key, deepest] = *std::ranges::max_element(routes, {}, depth);
    const Leaf &leaf = plan.leaves[key.first];
    if (leaf.loops.empty() || !plan.loops[leaf.loops.back()].vector || plan.loops[leaf.loops.back()].width > 1) return;
    const isl::map byRow = keepIn(deepest.cells.value(), rankIn(leaf.counters), rankOut(leaf.counters) - 1);
    std::vector<int> order = interval(0, rankOut(byRow));
    std::ranges::sort(order, {},
                      [&](int axis) { return std::pair(!keepOut(byRow, axis, 1).is_single_valued(), axis); });
    if (std::ranges::is_sorted(order)) return;
    for (auto &[place, route] : routes) route.cells = route.cells.value().apply_range(selection(count(order), order));
  }

  void allocate(LeafGroup &group, int expansion, bool required) {
    Buffer buffer{.variable = variable, .axes = {}, .recomputed = group.recomputedIn >= 0};
    findScope(group, buffer);
    Routes routes;
    bool possible = true;
    for (const int index : group.leaves) possible = addRoutes(group, index, expansion, routes) && possible;
    possible = possible && fetchForUpdates(routes);
    if (self.axes.empty() && self.fieldRank == 0 && !routes.empty()) turnTowardsLanes(routes);
    const LeafCells used = cellsInBuffer(routes, false), written = cellsInBuffer(routes, true);
    if (!possible || !fitBox(plan, used, buffer)) {
      if (self.localDepth < 0) return;
      throw Refusal(self.location,
                    "this schedule needs '" + self.name + "' to outlive its iteration, and cannot tell how much of it");
    }
    if (!written.empty()) foldRings(plan, used, written, buffer);
    const bool shrinks = buffer.scope >= 0 || std::ranges::any_of(buffer.axes, &BufferAxis::ring) || isOnDeviceOnly();
    // Each thread of a team around the region would have a buffer of its own.
    if (!required && (!shrinks || (buffer.scope < 0 && hasTeamOutside(region)))) return;
    for (const auto &[key, route] : routes)
      if (!required && hindersAccumulator(buffer, key.first, key.second, route)) return;
    checkLanes(region, plan, buffer);
    for (const auto &[key, route] : routes) plan.leaves[key.first].routes[key.second] = route;
    group.buffer = count(plan.buffers);
    plan.buffers.push_back(buffer);
  }

  /// The instances of a statement whose values must reach the variable itself.
  isl::set wantedOutside(int statement) const {
    isl::set wanted = flow.liveOut(statement, variable);
    for (const Flow &each : flow.flows) {
      if (each.writer != statement || flow.variableOf(each) != variable) continue;
      for (const Leaf &reader : plan.leaves) {
        if (reader.statement != each.reader) continue;
        const Route &route = reader.routes[each.access];
        if (route.buffer < 0) wanted = wanted.unite(reader.counters.domain().apply(each.seen));
        if (route.outside) wanted = wanted.unite(keepDims(*route.outside, 0, rankIn(each.seen)).apply(each.seen));
      }
    }
    for (const LeafGroup &group : groups)
      for (const int leaf : group.leaves)
        if (group.buffer < 0 && plan.leaves[leaf].statement == statement)
          wanted = wanted.subtract(plan.leaves[leaf].counters.domain());
    return wanted.coalesce();
  }

  void chooseOwners() {
    std::map<int, isl::set> unowned;
    for (const LeafGroup &group : groups)
      for (const int index : group.leaves) {
        Leaf &leaf = plan.leaves[index];
        if (group.buffer < 0 || !writes(region.statements[leaf.statement], variable)) continue;
        if (!unowned.contains(leaf.statement)) unowned.emplace(leaf.statement, wantedOutside(leaf.statement));
        const isl::map owned = leaf.counters.intersect_domain(unowned.at(leaf.statement)).lexmin().coalesce();
        if (owned.is_empty()) continue;
        unowned.at(leaf.statement) = unowned.at(leaf.statement).subtract(owned.domain());
        forEachAccess(index, [&](const Access &access, int number) {
          if (access.isWrite && copiesWholeElements(access))
            leaf.routes[number].owner = flatten(owned.intersect_domain(access.cells.domain()));
        });
      }
  }

  const Dataflow &flow;
  const Region &region;
  Plan &plan;
  const int variable;
  const Variable &self;
  std::vector<LeafGroup> groups;
};

void checkScopings(const Region &region, const Schedule &schedule, const Plan &plan) {
  for (const Scoping &scoping : schedule.scopings) {
    if (scoping.loop.name.empty()) continue;
    const std::vector<int> loops = resolve(plan, scoping.loop, scoping.directive);
    const bool inside = std::ranges::any_of(plan.leaves, [&](const Leaf &leaf) {
      return contains(scoping.statements, leaf.statement) &&
             std::ranges::find_first_of(leaf.loops, loops) != leaf.loops.end();
    });
    if (!inside)
      throw Refusal(scoping.directive.location,
                    scoping.directive.spelling() + " needs the stage to be computed inside that loop",
                    {{region.statements[scoping.statements.front()].code.location, "compute_at moves it there"}});
  }
}

} // namespace

void chooseStorage(const Dataflow &flow, const Schedule &schedule, Plan &plan) {
  checkScopings(flow.region, schedule, plan);
  for (int variable = 0; variable < count(flow.region.variables); variable++) {
    const bool cached = std::ranges::any_of(
        schedule.cachings, [&](const Caching &caching) { return contains(caching.variables, variable); });
    StorageChooser(flow, plan, variable).run(cached);
  }
}

} // namespace loopweave
