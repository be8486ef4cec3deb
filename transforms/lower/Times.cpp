#include "transforms/lower/Times.h"

namespace loopweave {
namespace {

/// The relations between a moving stage and the rest, within one iteration of the loops that they share.
class Neighbourhood {
public:
  Neighbourhood(const Dataflow &flow, const LoopTree &tree, const Move &move)
      : flow(flow), tree(tree), move(move), counters(countersAt(count(move.path))) {
    for (int leaf = move.stage.first; leaf < move.stage.last; leaf++) {
      const auto [first, isNew] = leafOf.emplace(tree.leaves[leaf].statement, leaf);
      if (isNew) continue;
      // The parts of a statement whose loop has been peeled move as one.
      isl::map &all = this->tree.leaves[first->second].counters;
      const int shared = countersAt(move.common);
      all = keepOut(all, 0, shared).unite(keepOut(tree.leaves[leaf].counters, 0, shared)).coalesce();
    }
  }

  int countersAt(int depth) const { return tree.counterCount(tree.leaves[move.host.first], depth); }

  /// `{ [instance of leaf a] -> [instance of leaf b] }`
  isl::map between(int a, int b, bool valuesOnly) const {
    const Leaf &from = tree.leaves[a], &to = tree.leaves[b];
    const isl::map all =
        valuesOnly ? flow.valueFlow(from.statement, to.statement) : flow.dependences(from.statement, to.statement);
    if (all.is_empty()) return all;
    const int shared = countersAt(std::min(move.common, commonDepth(from.loops, to.loops)));
    if (shared == 0) return all.intersect_domain(runs(a)).intersect_range(runs(b));
    return all.intersect(keepOut(from.counters, 0, shared).apply_range(keepOut(to.counters, 0, shared).reverse()));
  }

  Edges edges(bool valuesOnly) const {
    return [this, valuesOnly](int a, int b) { return between(leafOf.at(a), leafOf.at(b), valuesOnly); };
  }

  /// The instances of a leaf that run.
  isl::set runs(int leaf) const {
    const isl::set instances = tree.leaves[leaf].counters.domain();
    const isl::set &domain = flow.region.statements[tree.leaves[leaf].statement].domain;
    return domain.is_subset(instances) ? domain : withoutOrigins(instances).coalesce();
  }

  /// For each instance of the stage, the iterations of the host that it has a dependence with.
  Labels hostIterations(bool producer, bool valuesOnly) const {
    Labels labels;
    for (const auto &[statement, leaf] : leafOf) {
      isl::map all = noPairs(rankIn(tree.leaves[leaf].counters), counters);
      for (int other = move.host.first; other < move.host.last; other++) {
        const isl::map pairs = producer ? between(leaf, other, valuesOnly) : between(other, leaf, valuesOnly).reverse();
        if (!pairs.is_empty()) all = all.unite(pairs.apply_range(keepOut(tree.leaves[other].counters, 0, counters)));
      }
      labels.emplace(statement, all);
    }
    return labels;
  }

  /// The instances of the stage that the leaves of `others` depend on, or that depend on them; directly or not.
  Labels tiedTo(Span others, bool producer, Labels found = {}) const {
    for (const auto &[statement, leaf] : leafOf) {
      isl::map &tied = found.emplace(statement, noPairs(rankIn(tree.leaves[leaf].counters), 0)).first->second;
      for (int other = others.first; other < others.last; other++)
        tied = tied.unite(call(isl_map_from_domain,
                               producer ? between(leaf, other, false).domain() : between(other, leaf, false).range()));
    }
    if (std::ranges::any_of(found, [](const auto &entry) { return !entry.second.is_empty(); }))
      spread(flow.region, edges(false), !producer, found);
    return found;
  }

  const Dataflow &flow;
  LoopTree tree;
  const Move &move;
  const int counters;
  std::map<int, int> leafOf;

private:
  /// The origins of a moving stage's tiles are still parameters, on which its instances do not depend.
  static isl::set withoutOrigins(isl::set set) {
    for (int position = call(isl_set_dim, set.get(), isl_dim_param) - 1; position >= 0; position--)
      if (isl_set_get_dim_name(set.get(), isl_dim_param, position)[0] == '#')
        set = call(isl_set_project_out, set, isl_dim_param, position, 1);
    return set;
  }
};

/// The first of each instance's iterations, for each choice of their first `scope` counters.
isl::map firstInEachScope(const isl::map &iterations, int scope) {
  const int dims = rankIn(iterations);
  if (scope == rankOut(iterations)) return iterations;
  return unflatten(flatten(unflatten(flatten(iterations), dims + scope).lexmin()), dims);
}

/// Lets what the first iteration needs run in iterations before it, at the pace of the later ones.
isl::map startEarly(const isl::map &iterations) {
  constexpr int LongestWarmUp = 64;
  const int dims = rankIn(iterations), known = dims + rankOut(iterations) - 1;
  const isl::map times = unflatten(flatten(iterations), known);
  if (times.is_empty()) return iterations;
  const isl::pw_aff time = leastOf(times).value();
  for (const isl::pw_aff &steady : affineBounds(time, false)) {
    const isl::map early = call(isl_map_from_pw_aff, steady.intersect_domain(times.domain()));
    const isl::set lead = call(isl_map_from_pw_aff, time.sub(steady)).range();
    if (call(isl_pw_aff_involves_dims, steady.get(), isl_dim_in, 0, dims) &&
        ceilingOf(lead, 0).value_or(INT64_MAX) <= LongestWarmUp)
      return unflatten(flatten(early), dims).coalesce();
  }
  return iterations;
}

} // namespace

Times producerTimes(const Dataflow &flow, const LoopTree &tree, const Move &move, bool warmUp) {
  const Neighbourhood around(flow, tree, move);
  // Without recomputation an instance must also run before the host overwrites what it reads.
  const bool recomputes = move.scope > move.common;
  const int scope = recomputes ? around.countersAt(move.scope) : 0;
  Times times{around.hostIterations(true, recomputes), {}};
  spread(flow.region, around.edges(recomputes), false, times.placed,
         [&](const isl::map &all) { return firstInEachScope(all, scope); });

  Labels rest, placed;
  for (const auto &[statement, leaf] : around.leafOf) {
    const isl::set inside = tidy(times.placed.at(statement).domain());
    placed.emplace(statement, call(isl_map_from_domain, inside));
    rest.emplace(statement, call(isl_map_from_domain, around.runs(leaf).subtract(inside).coalesce()));
  }
  for (const auto &[a, inside] : placed)
    for (const auto &[b, outside] : rest)
      times.stayingRunsLast |=
          !outside.is_empty() && a >= b &&
          !around.edges(false)(a, b).intersect_domain(inside.domain()).intersect_range(outside.domain()).is_empty();
  // What runs before the loop takes along all that it needs.
  const Labels early = around.tiedTo({move.stage.last, move.host.first}, true, times.stayingRunsLast ? Labels{} : rest);
  // Unless each scope computes its own values anyway, what has run before the loop does not run again.
  const bool repeats = recomputes && std::ranges::any_of(times.placed, [](const auto &entry) {
                         return !entry.second.is_single_valued();
                       });
  for (auto &[statement, iterations] : times.placed) {
    const isl::set before = early.at(statement).domain();
    times.staying.emplace(statement, rest.at(statement).domain().unite(before).coalesce());
    if (!recomputes || (!repeats && !before.is_disjoint(iterations.domain())))
      iterations = call(isl_map_subtract_domain, iterations, before).coalesce();
    if (warmUp) iterations = startEarly(iterations);
  }
  return times;
}

Times consumerTimes(const Dataflow &flow, const LoopTree &tree, const Move &move) {
  const Neighbourhood around(flow, tree, move);
  std::vector<int> concurrent;
  for (int level = move.common; level < count(move.path); level++)
    if (tree.loops[move.path[level]].concurrency()) concurrent.push_back(level);

  Labels waits = around.hostIterations(false, false), late;
  spread(flow.region, around.edges(false), true, waits,
         [&](const isl::map &all) { return concurrent.empty() ? all.lexmax() : all; });
  Times times;
  for (const auto &[statement, all] : waits) {
    const isl::map last = all.lexmax().coalesce();
    isl::set several = isl::set::empty(all.domain().space());
    for (const int level : concurrent) {
      const isl::map across =
          carriedAt(tree, {move.host.first, move.host.first, universe(around.counters, around.counters)}, level);
      several = several.unite(last.apply_range(across).intersect(all).domain());
    }
    times.placed.emplace(statement, last);
    late.emplace(statement, call(isl_map_from_domain, several.coalesce()));
  }
  late = around.tiedTo({move.host.last, move.stage.first}, false, late);
  for (auto &[statement, last] : times.placed)
    last = call(isl_map_subtract_domain, last, late.at(statement).domain()).coalesce();

  // What waits for nothing, such as the start of a sum, runs when a placed instance first needs it.
  Labels needed = times.placed;
  spread(flow.region, around.edges(false), false, needed, [](const isl::map &all) { return all.lexmin(); });
  for (auto &[statement, last] : times.placed) {
    // Needs that are rounded up may cover instances that have to wait.
    last = last.unite(call(isl_map_subtract_domain, needed.at(statement),
                           last.domain().unite(late.at(statement).domain())))
               .coalesce();
    times.staying.emplace(statement, around.runs(around.leafOf.at(statement)).subtract(last.domain()).coalesce());
  }
  return times;
}

} // namespace loopweave
