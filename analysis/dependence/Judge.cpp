#include "analysis/dependence/Judge.h"

#include "analysis/dependence/Capacity.h"
#include "analysis/dependence/Promises.h"

namespace loopweave {
namespace {

using Verdict = std::optional<Violation>;

class Judge {
public:
  Judge(const Dataflow &flow, const Plan &plan, const std::vector<Use> &uses, const Conditions &conditions)
      : flow(flow), region(flow.region), plan(plan), conditions(conditions), uses(uses), promises(region, plan) {}

  /// The order is that of how much a message tells the user.
  Verdict run() const {
    Verdict verdict;
    if (conditions.contains(7)) verdict = effectsKeepOrder();
    // Merged uses answer sooner; only single accesses can be shown.
    if (!verdict && conflictsKeepOrder(uses, /*trusts=*/false)) verdict = clearestConflict();
    if (!verdict && conditions.contains(1)) verdict = observablesRun();
    if (!verdict && conditions.contains(2)) verdict = readsFindTheirWrites();
    if (!verdict && conditions.contains(4)) verdict = resultsHaveOneOwner();
    if (!verdict && conditions.contains(6)) verdict = buffersHoldLiveCells();
    return verdict;
  }

private:
  const Statement &statementOf(int leaf) const { return region.statements[plan.leaves[leaf].statement]; }
  const std::string &nameOf(const Access &access) const { return region.variables[access.variable].name; }

  std::optional<Directive> culpritOf(const Inversion &inversion) const {
    return inversion.concurrentLoop < 0 ? std::nullopt : plan.loops[inversion.concurrentLoop].concurrency();
  }

  /// The pairs of iterations that may use one copy of a buffer.
  isl::map inOneLifetime(int buffer, const LeafPairs &pairs) const {
    if (buffer < 0) return pairs.counters;
    const Buffer &self = plan.buffers[buffer];
    return mayShare(plan, plan.leaves[pairs.a], plan.scopeDepth(self), pairs.counters, self.pointsOf);
  }

  Verdict effectsKeepOrder() const {
    for (int leaf = 0; leaf < count(plan.leaves); leaf++)
      if (statementOf(leaf).callsHarmless && !plan.leaves[leaf].counters.is_single_valued())
        return Violation{"would repeat a call that is declared harmless",
                         {{statementOf(leaf).code.location, "in this statement"}}};
    for (int a = 0; a < count(plan.leaves); a++)
      for (int b = 0; b < count(plan.leaves); b++) {
        const Statement &first = statementOf(a), &second = statementOf(b);
        if (first.effects.empty() && second.effects.empty()) continue;
        const Effect &effect = (first.effects.empty() ? second : first).effects.front();
        const int from = plan.leaves[a].statement, to = plan.leaves[b].statement;
        const isl::map ordered =
            inSourceOrder(region, from, to, promises.unpromised(from, to, tiedByEffects(region, from, to)));
        const std::optional<Inversion> inversion = findInversion(plan, pairsOf(plan, a, b, ordered));
        if (!inversion && plan.leaves[a].counters.is_single_valued()) continue;
        std::vector<Note> notes = effect.remedies();
        notes.insert(notes.begin(), {effect.location, "its order against the rest of the region must be kept"});
        return Violation{"would change the order of execution around " + effect.description, notes,
                         inversion ? culpritOf(*inversion) : std::nullopt};
      }
    return std::nullopt;
  }

  Verdict conflictsKeepOrder(const std::vector<Use> &all, bool trusts = true) const {
    for (const Use &a : all)
      for (const Use &b : all) {
        if (a.access->variable != b.access->variable || a.buffer != b.buffer || !(a.isWrite || b.isWrite)) continue;
        if (Verdict verdict = conflictKeepsOrder(a, b, trusts)) return verdict;
      }
    return std::nullopt;
  }

  /// One that surely occurs, if there is any that `reassociate` would not remove.
  Verdict clearestConflict() const {
    const std::vector<Use> all = usesOf(flow, plan, false);
    Verdict verdict = conflictsKeepOrder(all);
    if (!verdict || verdict->isCertain) return verdict;
    std::vector<Use> certain = all;
    std::erase_if(certain, [](const Use &use) { return !use.access->certain; });
    const Verdict surer = conflictsKeepOrder(certain);
    return surer && !surer->lacksPermission ? surer : verdict;
  }

  bool shareAccumulator(const Use &a, const Use &b, int loop) const {
    if (std::ranges::any_of(a.route->accumulators, [&](int buffer) {
          return plan.buffers[buffer].scope == loop && contains(b.route->accumulators, buffer);
        }))
      return true;
    // The loops of one team have the same threads, and so the same partial results.
    return plan.joinsTeam(loop) && !plan.loops[loop].vector &&
           shareAccumulator(a, b, plan.leaves[a.leaf].loops[plan.depthOf(loop) - 1]);
  }

  /// The loops as one variable sees them, if some vector loop carries it from lane to lane.
  std::optional<LoopTree> withLanesInOrder(int variable) const {
    std::optional<LoopTree> tree;
    for (int loop = 0; loop < count(plan.loops); loop++)
      if (contains(plan.loops[loop].carried, variable)) (tree ? *tree : tree.emplace(plan)).loops[loop].vector.reset();
    return tree;
  }

  Verdict conflictKeepsOrder(const Use &a, const Use &b, bool trusts) const {
    isl::map points = sourcePairs(region, a, b, a.cells.apply_range(b.cells.reverse()));
    // A race that is certain stands, whatever the author promises.
    if (trusts && !(a.access->certain && b.access->certain)) points = promises.unpromised(a, b, points);
    LeafPairs pairs = iterationPairs(plan, a.leaf, b.leaf, points);
    pairs.counters = inOneLifetime(a.buffer, pairs);
    const bool free = isReduction(a, b) && commute(region, *a.access, *b.access);
    const auto ignore = [&](int loop) {
      if (plan.loops[loop].concurrency()) return !conditions.contains(5) || (free && shareAccumulator(a, b, loop));
      return !conditions.contains(3) || free;
    };
    const int depth = a.buffer < 0 ? 0 : plan.scopeDepth(plan.buffers[a.buffer]);
    const std::optional<LoopTree> relaxed = withLanesInOrder(a.access->variable);
    const LoopTree &tree = relaxed ? *relaxed : plan;
    if (!findInversion(tree, pairs, depth, ignore)) return std::nullopt;
    // Only a conflict that the guard admits counts. Most pairs have none, and so are spared these constraints.
    pairs.counters = pairs.counters.intersect_params(region.assumptions.intersect(region.facts));
    const std::optional<Inversion> inversion = findInversion(tree, pairs, depth, ignore);
    if (!inversion) return std::nullopt;
    const bool concurrent = inversion->concurrentLoop >= 0;
    if (!concurrent && (free || !conditions.contains(3))) return std::nullopt;

    const isl::map witness = points.intersect(countersOf(plan.leaves[a.leaf])
                                                  .apply_range(inversion->counters)
                                                  .apply_range(countersOf(plan.leaves[b.leaf]).reverse()));
    const int variable = a.access->variable;
    return Violation{describe(a, b, concurrent),
                     showPair(region, plan, a, b, witness, concurrent),
                     culpritOf(*inversion),
                     variable,
                     flatten(witness).params(),
                     a.access->certain && b.access->certain,
                     !free && isReduction(a, b) && needsPermission(region, *a.access) &&
                         !region.variables[variable].reassociate,
                     inversion->concurrentLoop};
  }

  static bool isReduction(const Use &a, const Use &b) {
    return !a.isCopy && !b.isCopy && a.access->reduction != Reduction::None &&
           a.access->reduction == b.access->reduction;
  }

  std::string describe(const Use &a, const Use &b, bool concurrent) const {
    const bool certain = a.access->certain && b.access->certain;
    const std::string would = certain ? "would " : "might ", could = certain && concurrent ? "could " : would;
    if (isReduction(a, b) && commute(region, *a.access, *b.access))
      return would + "update " + b.access->spelling + " from several iterations at once, and " + nameOf(*a.access) +
             " cannot be given partial results here";
    if (isReduction(a, b)) return would + "change the order of the reduction into " + nameOf(*a.access);
    if (a.isWrite && b.isWrite) return would + "change the order of the writes to " + b.access->spelling;
    if (a.isWrite) return could + "read " + b.access->spelling + " before it is written";
    return could + "overwrite " + a.access->spelling + " before it is read";
  }

  /// `{ [instance] -> [counters] }` of the writes that a statement makes into one storage, cut to `counters` of them.
  isl::map writesInto(int statement, int variable, int buffer, int counters) const {
    const int dims = rank(region.statements[statement].domain);
    isl::map all = noPairs(dims, counters);
    for (const Use &use : uses)
      if (use.isWrite && use.statement == statement && use.access->variable == variable && use.buffer == buffer)
        all = all.unite(unflatten(keepDims(use.cells.domain(), 0, dims + counters), dims));
    return all.coalesce();
  }

  Verdict observablesRun() const {
    for (int statement = 0; statement < count(region.statements); statement++) {
      isl::set missing = flow.observable(statement);
      for (const Leaf &leaf : plan.leaves)
        if (leaf.statement == statement) missing = missing.subtract(leaf.counters.domain());
      if (!missing.is_empty())
        return Violation{"would leave out part of a statement",
                         {{region.statements[statement].code.location, "this one"}}};
    }
    return std::nullopt;
  }

  /// The instances of a leaf at which one of its accesses would not find the value that it needs.
  isl::set lostReads(const Leaf &leaf, int index) const {
    const int dims = rankIn(leaf.counters), variable = region.statements[leaf.statement].accesses[index].variable;
    const Route &route = leaf.routes[index];
    const isl::set points = leaf.points();
    const isl::set outside = route.buffer < 0 ? points : route.outside.value_or(isl::set::empty(points.space()));
    const int counters = route.buffer < 0 ? 0 : plan.counterCount(leaf, plan.scopeDepth(plan.buffers[route.buffer]));
    // { [instance] -> [scope] }
    const isl::map scopes = unflatten(keepDims(points.subtract(outside), 0, dims + counters), dims);

    isl::set lost = flow.liveIn(leaf.statement, index).intersect(scopes.domain());
    for (const Flow &each : flow.flows) {
      if (each.reader != leaf.statement || each.access != index) continue;
      const isl::set real = writesInto(each.writer, variable, -1, 0).domain();
      lost = lost.unite(
          call(isl_map_subtract_range, each.seen.intersect_domain(keepDims(outside, 0, dims)), real).domain());
      if (route.buffer < 0) continue;
      // { [writer] -> [scope] } that the reads need and the writes do not give.
      const isl::map absent =
          each.seen.reverse().apply_range(scopes).subtract(writesInto(each.writer, variable, route.buffer, counters));
      lost = lost.unite(each.seen.apply_range(absent).intersect(scopes).domain());
    }
    return lost;
  }

  static bool readsAlike(const Route &a, const Route &b) { return a.buffer == b.buffer && !a.outside && !b.outside; }

  Verdict readsFindTheirWrites() const {
    for (const Leaf &leaf : plan.leaves)
      for (int index = 0; index < count(leaf.routes); index++) {
        const Access &access = region.statements[leaf.statement].accesses[index];
        const int first = flow.firstAlike(leaf.statement, index);
        if (first < 0 || (first < index && readsAlike(leaf.routes[first], leaf.routes[index]))) continue;
        if (const isl::set lost = lostReads(leaf, index); !lost.is_empty())
          return Violation{"would read " + access.spelling + " from storage that its value never reaches",
                           {showInstance(region, leaf.statement, access, lost)}};
      }
    return std::nullopt;
  }

  Verdict resultsHaveOneOwner() const {
    for (int index = 0; index < count(region.statements); index++)
      for (int number = 0; number < count(region.statements[index].accesses); number++) {
        const Access &access = region.statements[index].accesses[number];
        if (!access.isWrite) continue;
        const int dims = rankIn(access.cells);
        isl::set owned = isl::set::empty(universe(dims).space()), twice = owned;
        for (const Leaf &leaf : plan.leaves) {
          if (leaf.statement != index) continue;
          const Route &route = leaf.routes[number];
          if (route.buffer >= 0 && !route.owner) continue;
          const isl::map runs = route.buffer >= 0 ? unflatten(route.owner.value(), dims) : leaf.counters;
          twice = twice.unite(owned.intersect(runs.domain()));
          if (!runs.is_single_valued()) twice = twice.unite(runs.subtract(runs.lexmin()).domain());
          owned = owned.unite(runs.domain());
        }
        if (!twice.is_empty())
          return Violation{"would recompute " + access.spelling + ", and " + nameOf(access) +
                               " cannot move into private storage",
                           {showInstance(region, index, access, twice)}};
        const isl::set lost = flow.liveOut(index, access.variable).intersect(access.cells.domain()).subtract(owned);
        if (!lost.is_empty())
          return Violation{"would lose the final value of " + access.spelling,
                           {showInstance(region, index, access, lost)}};
      }
    return std::nullopt;
  }

  Verdict buffersHoldLiveCells() const {
    for (int index = 0; index < count(plan.buffers); index++)
      if (plan.buffers[index].kind == Buffer::Kind::Private &&
          !holdsLiveCells(plan, plan.buffers[index], usesOfBuffer(uses, index)))
        return Violation{"needs more of " + region.variables[plan.buffers[index].variable].name +
                             " at once than its buffer holds",
                         {}};
    return std::nullopt;
  }

  const Dataflow &flow;
  const Region &region;
  const Plan &plan;
  const Conditions &conditions;
  const std::vector<Use> &uses;
  const Promises promises;
};

} // namespace

std::optional<Violation> judge(const Dataflow &flow, const Plan &plan, const Conditions &conditions) {
  return Judge(flow, plan, usesOf(flow, plan, true), conditions).run();
}

std::optional<Violation> judge(const Dataflow &flow, const Plan &plan, const std::vector<Use> &uses) {
  return Judge(flow, plan, uses, allConditions()).run();
}

} // namespace loopweave
