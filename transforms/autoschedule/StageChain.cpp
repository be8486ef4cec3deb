#include "transforms/autoschedule/StageChain.h"

#include "analysis/dependence/Components.h"
#include "transforms/autoschedule/Patterns.h"
#include "transforms/schedule/Stages.h"

namespace loopweave::autoschedule {

constexpr std::int64_t WidestWindow = 32;

/// How far apart the outputs for one input may lie.
static std::int64_t spreadOf(const isl::map &map) {
  return ceilingOf(distances(map.reverse().apply_range(map), 0), 0).value_or(WidestWindow);
}

isl::map StageChain::values(int from, int to) const {
  return survey.flow.valueFlow(survey.tree.leaves[from].statement, survey.tree.leaves[to].statement);
}

std::vector<int> StageChain::readersOf(const Nest &stage) const {
  std::vector<int> readers = interval(stage.leaves.last, leaves.last);
  std::erase_if(readers, [&](int reader) {
    return std::ranges::all_of(leavesIn(stage.leaves), [&](int writer) { return values(writer, reader).is_empty(); });
  });
  return readers;
}

int StageChain::stageOf(int leaf) const {
  for (int index = 0; index < count(stages); index++)
    if (stages[index].leaves.first <= leaf && leaf < stages[index].leaves.last) return index;
  return -1;
}

std::vector<int> StageChain::statementsOf(const Group &group) const {
  std::vector<int> statements = survey.statementsIn(stages[group.host].leaves);
  for (const int index : group.producers)
    std::ranges::copy(survey.statementsIn(stages[index].leaves), std::back_inserter(statements));
  return statements;
}

std::optional<int> StageChain::stripLoop(const Nest &stage) const {
  for (const int loop : perfectNest(survey.tree, stage.loop)) {
    if (!survey.isIndependent(loop)) break;
    if (survey.likelyTrips(loop) >= 8) return loop;
  }
  return std::nullopt;
}

std::optional<int> StageChain::rowLoop(const Nest &stage) const {
  const std::optional<int> loop = stripLoop(stage);
  if (!loop || !tileContraction(survey, stage).empty()) return std::nullopt;
  return pixelLoop(survey, stage).value_or(*loop) != *loop || !wantsOtherOrder(survey, stage) ? loop : std::nullopt;
}

bool StageChain::canRepeat(const Nest &stage) const {
  const Region &region = survey.region;
  const auto isResult = [&](int variable) {
    return region.variables[variable].localDepth < 0 && region.variables[variable].fieldRank == 0 &&
           std::ranges::any_of(
               leavesIn(stage.leaves), [&](int leaf) { return writes(survey.statementOf(leaf), variable); });
  };
  for (int statement = 0; statement < count(region.statements); statement++)
    for (int index = 0; index < count(region.statements[statement].accesses); index++)
      if (const Access &access = region.statements[statement].accesses[index];
          isResult(access.variable) && !access.cells.is_single_valued() &&
          !survey.flow.liveIn(statement, index).is_empty())
        return false;
  return true;
}

bool StageChain::isElementwise(const Nest &stage, bool mayReduce) const {
  return perfectNest(survey.tree, stage.loop) == stage.path && survey.suitsLanes(stage.path.back()) &&
         std::ranges::all_of(stage.path, [&](int loop) {
           return mayReduce ? survey.isUnordered(loop, survey.tree.depthOf(loop)) : survey.isIndependent(loop);
         });
}

bool StageChain::canFuse(int first, int last) const {
  const Span all{stages[first].leaves.first, stages[last - 1].leaves.last};
  const Nest &back = stages[last - 1];
  if (last - first < 2 || survey.isShort(back.loop) ||
      std::ranges::any_of(leavesIn(all), [&](int leaf) { return stageOf(leaf) < 0; }))
    return false;
  for (int index = first; index < last; index++) {
    const Nest &stage = stages[index];
    if (rank(survey.statementOf(stage.main).domain) != rank(survey.statementOf(back.main).domain) ||
        !isElementwise(stage, true))
      return false;
    bool shares = false;
    for (const int other : leavesIn(all)) {
      if (contains(leavesIn(stage.leaves), other)) continue;
      for (const int own : leavesIn(stage.leaves)) {
        if (!survey.flow.dependences(survey.tree.leaves[own].statement, survey.tree.leaves[other].statement)
                 .is_bijective() ||
            !usedOnce(own, other))
          return false;
        for (const Access &access : survey.statementOf(own).accesses)
          shares |= !survey.region.variables[access.variable].axes.empty() &&
                    touches(survey.statementOf(other), access.variable);
      }
    }
    if (!shares) return false;
  }
  return true;
}

std::optional<std::int64_t> StageChain::window(const Nest &stage, int row, int reader, int readerRow) const {
  const Schedule &tree = survey.tree;
  std::optional<isl::map> rows; // { [reader's row] -> [stage's row] }
  for (const int writer : leavesIn(stage.leaves)) {
    const isl::map pairs = mayShare(tree, tree.leaves[writer], stage.depth,
                                    pairsOf(tree, writer, reader, values(writer, reader)).counters);
    include(rows, keepIn(keepOut(pairs, tree.positionOf(tree.leaves[reader], readerRow), 1),
                         tree.positionOf(tree.leaves[writer], row), 1)
                      .reverse());
  }
  const std::int64_t needed = spreadOf(rows.value().coalesce()) + 1;
  // Any number of rows may read one that a clamp repeats, if the others move along.
  bool keepsPace = spreadOf(rows->reverse()) < WidestWindow;
  rows->foreach_basic_map([&](const isl::map &piece) {
    keepsPace = keepsPace || (spanOf(unflatten(piece.domain(), 0), 0).value_or(INT64_MAX) > WidestWindow &&
                              spreadOf(piece.reverse()) < WidestWindow);
  });
  return needed <= WidestWindow && keepsPace ? std::optional(needed) : std::nullopt;
}

Group StageChain::gather(int host, const std::set<int> &open) const {
  Group group{host};
  std::map<int, int> rows;
  std::map<int, std::int64_t> halos{{host, 0}};
  const std::optional<int> hostRow = host > 0 ? rowLoop(stages[host]) : std::nullopt;
  if (!hostRow) return group;
  rows[host] = *hostRow;
  for (int index = host - 1; index >= 0; index--) {
    const std::vector<int> readers = readersOf(stages[index]);
    if (!open.contains(index) || readers.empty() ||
        !std::ranges::all_of(readers, [&](int reader) { return rows.contains(stageOf(reader)); }))
      continue;
    const std::optional<int> row = rowLoop(stages[index]);
    if (!row) continue;
    std::int64_t halo = 0;
    const bool follows = std::ranges::all_of(readers, [&](int reader) {
      const std::optional<std::int64_t> needed = window(stages[index], *row, reader, rows[stageOf(reader)]);
      halo = std::max(halo, halos[stageOf(reader)] + needed.value_or(0) - 1);
      return needed.has_value();
    });
    if (!follows || (halo > 0 && !canRepeat(stages[index]))) continue;
    rows[index] = *row;
    halos[index] = halo;
    group.halo = std::max(group.halo, halo);
    group.producers.insert(group.producers.begin(), index);
  }
  return group;
}

Group StageChain::gatherForStrips(int host, const std::set<int> &open, std::optional<int> row) const {
  Group group{host};
  if (!row || survey.tree.loops[*row].width > 1) return group;
  Labels rows; // Of the host, that need each instance.
  for (const int index : leavesIn(stages[host].leaves)) {
    const Leaf &leaf = survey.tree.leaves[index];
    rows.emplace(leaf.statement, keepOut(leaf.counters, survey.tree.positionOf(leaf, *row), 1));
  }
  const auto isLabelled = [&](int leaf) { return rows.contains(survey.tree.leaves[leaf].statement); };
  const auto roughly = [](const isl::map &map) {
    return map.n_basic_map() > 2 ? isl::map(call(isl_map_simple_hull, call(isl_map_remove_divs, map))) : map;
  };
  for (int index = host - 1; index >= 0; index--) {
    const std::vector<int> readers = readersOf(stages[index]);
    if (!open.contains(index) || readers.empty() || !std::ranges::all_of(readers, isLabelled)) continue;
    Labels own;
    for (const int leaf : leavesIn(stages[index].leaves)) {
      isl::map needed = noPairs(rank(survey.statementOf(leaf).domain), 1);
      for (const int reader : readers)
        needed = needed.unite(values(leaf, reader).apply_range(rows.at(survey.tree.leaves[reader].statement)));
      own.emplace(survey.tree.leaves[leaf].statement, needed.coalesce());
    }
    spread(survey.region, [&](int a, int b) { return survey.flow.valueFlow(a, b); }, false, own, roughly);
    std::int64_t halo = 0;
    for (const auto &[statement, needed] : own)
      if (!needed.is_empty()) halo = std::max(halo, spreadOf(needed));
    if (halo >= WidestWindow || (halo > 0 && !canRepeat(stages[index]))) continue;
    rows.merge(own);
    group.halo = std::max(group.halo, halo);
    group.producers.insert(group.producers.begin(), index);
  }
  return group;
}

bool StageChain::isWorthInlining(const Nest &stage) const {
  const std::vector<int> readers = readersOf(stage);
  const std::vector<Access> &accesses = survey.statementOf(stage.main).accesses;
  return stage.leaves.last - stage.leaves.first == 1 && readers.size() == 1 && isElementwise(stage) &&
         usedOnce(stage.main, readers[0]) && std::ranges::count_if(accesses, &Access::isWrite) == 1 &&
         survey.flow.observable(survey.tree.leaves[stage.main].statement).is_empty();
}

bool StageChain::pullsExactly(const Group &group) const {
  const std::vector<Stage> visible = stagesUnder(survey.region, survey.pragma);
  if (visible.front().depth != stages[group.host].depth) return false;
  for (int index = 0; index < group.host; index++)
    for (const int reader : readersOf(stages[index]))
      if (!contains(group.producers, index) &&
          (stageOf(reader) == group.host || contains(group.producers, stageOf(reader))))
        return false;
  return true;
}

} // namespace loopweave::autoschedule
