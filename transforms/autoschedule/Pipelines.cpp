// Stages that feed each other row by row run together, so that what passes between them stays in the cache:
//
//     parallel for strips:  for rows:  the new rows of each producer, into rings;  a row of the last stage
#include "transforms/autoschedule/Patterns.h"
#include "transforms/schedule/Stages.h"

#include <bit>

namespace loopweave::autoschedule {
namespace {

constexpr std::int64_t WidestWindow = 32, Chunk = 4096;

class StageChain {
public:
  StageChain(const Survey &survey, Span leaves, int depth)
      : survey(survey), leaves(leaves), stages(survey.nestsIn(leaves, depth)) {}

  std::vector<Choice> plan() const {
    if (!canFuse()) return inGroups();
    return {{survey.statementsIn(leaves), {{fused(true), fused(false)}}, [*this] { return inGroups(); }, true}};
  }

private:
  /// The last stage of a group, those that move into it, and how many rows ahead of it the earliest runs.
  struct Group {
    int host = -1;
    std::vector<int> producers = {};
    std::int64_t halo = 0;
  };

  isl::map values(int from, int to) const {
    return survey.flow.valueFlow(survey.tree.leaves[from].statement, survey.tree.leaves[to].statement);
  }

  /// The leaves outside a stage that read what it writes.
  std::vector<int> readersOf(const Nest &stage) const {
    std::vector<int> readers = interval(stage.leaves.last, leaves.last);
    std::erase_if(readers, [&](int reader) {
      return std::ranges::all_of(leavesIn(stage.leaves), [&](int writer) { return values(writer, reader).is_empty(); });
    });
    return readers;
  }

  /// -1 for a leaf that is in no loop.
  int stageOf(int leaf) const {
    for (int index = 0; index < count(stages); index++)
      if (stages[index].leaves.first <= leaf && leaf < stages[index].leaves.last) return index;
    return -1;
  }

  /// The first long loop, if it is independent and around the whole stage, and the stage needs no tiles of its own.
  std::optional<int> rowLoop(const Nest &stage) const {
    for (const int loop : perfectNest(survey.tree, stage.loop)) {
      if (!survey.isIndependent(loop)) break;
      if (survey.isShort(loop)) continue;
      if (wantsOtherOrder(survey, stage) || !tileContraction(survey, stage).empty()) break;
      return loop;
    }
    return std::nullopt;
  }

  bool isElementwise(const Nest &stage) const {
    return perfectNest(survey.tree, stage.loop) == stage.path && survey.suitsLanes(stage.path.back()) &&
           std::ranges::all_of(stage.path, [&](int loop) { return survey.isIndependent(loop); });
  }

  bool usedOnce(int writer, int reader) const { return values(writer, reader).is_bijective(); }

  /// All the stages work element by element on the same shape, and each has an array in common with another.
  bool canFuse() const {
    if (stages.size() < 2 || survey.isShort(stages.back().loop)) return false;
    for (const Nest &stage : stages) {
      if (rank(survey.statementOf(stage.main).domain) != rank(survey.statementOf(stages.back().main).domain) ||
          !isElementwise(stage))
        return false;
      bool shares = false;
      for (const int other : leavesIn(leaves)) {
        if (contains(leavesIn(stage.leaves), other)) continue;
        for (const int own : leavesIn(stage.leaves)) {
          if (!usedOnce(own, other)) return false;
          for (const Access &access : survey.statementOf(own).accesses)
            shares |= !survey.region.variables[access.variable].axes.empty() &&
                      touches(survey.statementOf(other), access.variable);
        }
      }
      if (!shares) return false;
    }
    return true;
  }

  Recipe fused(bool streams) const {
    const Nest &last = stages.back();
    Writer writer(survey, last);
    Names names;
    for (const Nest &stage : stages) names.push_back(writer.stageName(stage));
    writer.addVerbatim("fuse", names);
    if (survey.offloads) return writer.recipe;
    Writer::Halves loops{survey.nameOf(last.loop), survey.nameOf(last.path.back())};
    const bool outermost = last.depth == survey.pragma.depth;
    if (last.path.size() == 1 && outermost && streams) loops = writer.split(loops.outer, Chunk);
    if (last.path.size() > 1 || outermost) writer.threads("parallel", {loops.outer}, last, 1.0 / count(stages));
    writer.add("vectorize", {loops.inner});
    if (streams) writer.stream(last);
    return writer.recipe;
  }

  /// How many rows of a stage one row of a reader needs, if they move along together.
  std::optional<std::int64_t> window(const Nest &stage, int row, int reader, int readerRow) const {
    const Schedule &tree = survey.tree;
    std::optional<isl::map> rows; // { [reader's row] -> [stage's row] }
    for (const int writer : leavesIn(stage.leaves)) {
      const isl::map pairs = mayShare(tree, tree.leaves[writer], stage.depth,
                                      pairsOf(tree, writer, reader, values(writer, reader)).counters);
      include(rows, keepIn(keepOut(pairs, tree.positionOf(tree.leaves[reader], readerRow), 1),
                           tree.positionOf(tree.leaves[writer], row), 1)
                        .reverse());
    }
    const auto spread = [](const isl::map &map) {
      return ceilingOf(distances(map.reverse().apply_range(map), 0), 0).value_or(WidestWindow);
    };
    const std::int64_t needed = spread(rows.value().coalesce()) + 1;
    return needed <= WidestWindow && spread(rows->reverse()) < WidestWindow ? std::optional(needed) : std::nullopt;
  }

  Group gather(int host, const std::set<int> &done) const {
    Group group{host};
    std::map<int, int> rows;
    std::map<int, std::int64_t> halos{{host, 0}};
    const std::optional<int> hostRow = host > 0 ? rowLoop(stages[host]) : std::nullopt;
    if (!hostRow) return group;
    rows[host] = *hostRow;
    for (int index = host - 1; index >= 0; index--) {
      const std::vector<int> readers = readersOf(stages[index]);
      if (done.contains(index) || readers.empty() ||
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
      if (!follows) continue;
      rows[index] = *row;
      halos[index] = halo;
      group.halo = std::max(group.halo, halo);
      group.producers.insert(group.producers.begin(), index);
    }
    return group;
  }

  /// A temporary each of whose elements is used in one place.
  bool isWorthInlining(const Nest &stage) const {
    const std::vector<int> readers = readersOf(stage);
    const std::vector<Access> &accesses = survey.statementOf(stage.main).accesses;
    return stage.leaves.last - stage.leaves.first == 1 && readers.size() == 1 && isElementwise(stage) &&
           usedOnce(stage.main, readers[0]) && std::ranges::count_if(accesses, &Access::isWrite) == 1 &&
           survey.flow.observable(survey.tree.leaves[stage.main].statement).is_empty();
  }

  /// Whether `compute_at` beside `auto` would pull in just the group.
  bool pullsExactly(const Group &group) const {
    const std::vector<Stage> visible = stagesUnder(survey.region, survey.pragma);
    if (visible.front().depth != stages[group.host].depth) return false;
    for (int index = 0; index < group.host; index++)
      for (const int reader : readersOf(stages[index]))
        if (!contains(group.producers, index) &&
            (stageOf(reader) == group.host || contains(group.producers, stageOf(reader))))
          return false;
    return true;
  }

  /// Returns the producers that are left to move.
  std::vector<Nest> inlineProducers(const Group &group, bool inlines, Writer &writer) const {
    std::vector<Nest> moved;
    Names inlined;
    for (const int index : group.producers) {
      if (inlines && isWorthInlining(stages[index]))
        inlined.push_back(writer.stageName(stages[index]));
      else
        moved.push_back(stages[index]);
    }
    if (!inlined.empty()) writer.addVerbatim("inline", inlined);
    return moved;
  }

  void moveProducers(const Group &group, const std::vector<Nest> &moved, const std::string &loop,
                     Writer &writer) const {
    const std::string at = writer.stageName(stages[group.host]) + "." + loop;
    if (!moved.empty() && pullsExactly(group))
      writer.addVerbatim("compute_at", {at});
    else
      for (const Nest &stage : moved)
        writer.recipe.onNests.emplace_back(survey.statementOf(stage.main).loops[stage.depth],
                                           writer.directive("compute_at", {at}));
  }

  /// One kernel. A block computes what its tile of the last stage needs of the others, in shared memory.
  Recipe inBlocks(const Group &group, bool inlines, bool moves, std::int64_t rows = 32) const {
    constexpr std::int64_t Columns = 32, Threads = 1024;
    const Nest &host = stages[group.host];
    Writer writer(survey, host);
    const std::vector<Nest> moved = inlineProducers(group, inlines, writer);
    if (moved.empty() || !moves) return writer.recipe;
    std::vector<int> loops = perfectNest(survey.tree, host.loop);
    loops.erase(std::ranges::find_if(loops, [&](int loop) { return !survey.isIndependent(loop); }), loops.end());
    while (survey.isShort(loops.back())) loops.pop_back();
    Names blocks, threads;
    for (const int loop : loops) blocks.push_back(survey.nameOf(loop));
    if (loops.size() > 1 && !survey.isShort(loops.end()[-2])) {
      const Names tiles = writer.tile({blocks.end() - 2, blocks.end()}, {rows, Columns});
      std::copy_n(tiles.begin(), 2, blocks.end() - 2);
      threads = {tiles[2], tiles[3]};
    } else {
      const Writer::Halves halves = writer.split(blocks.back(), Threads);
      blocks.back() = halves.outer;
      threads = {halves.inner};
    }
    writer.add("gpu_blocks", blocks);
    writer.add("gpu_threads", threads);
    moveProducers(group, moved, blocks.back(), writer);
    return writer.recipe;
  }

  Recipe placed(const Group &group, bool inlines, bool vectorizes) const {
    constexpr std::int64_t RowsPerHaloRow = 16, LeastStrip = 32, MostStrip = 128;
    const Nest &host = stages[group.host];
    const int row = rowLoop(host).value();
    Writer writer(survey, host);
    std::vector<Nest> moved = inlineProducers(group, inlines, writer);

    const bool flat = survey.isInnermostLong(row);
    Writer::Halves strip{survey.nameOf(row), survey.nameOf(row)};
    if (flat) {
      const std::int64_t bytes = (count(moved) + 2) * survey.elementBytes(host.main);
      strip = writer.split(strip.outer, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(
                                            std::max<std::int64_t>(survey.target.level1Bytes / 2 / bytes, 64))));
    } else if (group.halo > 0) {
      strip = writer.split(strip.outer, std::clamp(RowsPerHaloRow * group.halo, LeastStrip, MostStrip));
    }
    const std::string place = flat ? strip.outer : strip.inner;
    Names order{strip.outer};
    if (place != strip.outer) order.push_back(place);
    for (int level = 0; host.path[level] != row; level++) order.push_back(survey.nameOf(host.path[level]));
    if (row != host.loop) writer.add("reorder", order);

    moveProducers(group, moved, place, writer);
    writer.threads("parallel", {strip.outer}, host, 1.0 / (count(group.producers) + 1));
    if (!vectorizes) return writer.recipe;
    if (flat && survey.suitsLanes(row)) writer.add("vectorize", {strip.inner});
    if (!flat) moved.push_back(host);
    writer.lanes(moved);
    if (inlines) writer.stream(host);
    return writer.recipe;
  }

  std::vector<Choice> inGroups() const {
    std::vector<Choice> choices;
    std::set<int> done;
    for (int host = count(stages) - 1; host >= 0; host--) {
      if (done.contains(host)) continue;
      const Group group = gather(host, done);
      done.insert(group.producers.begin(), group.producers.end());
      if (group.producers.empty()) {
        choices.insert(choices.begin(), planNest(survey, stages[host]));
        continue;
      }
      const auto oneByOne = [*this, group] {
        std::vector<Choice> each;
        each.reserve(group.producers.size() + 1);
        for (const int index : group.producers) each.push_back(planNest(survey, stages[index]));
        each.push_back(planNest(survey, stages[group.host]));
        return each;
      };
      const std::vector<Recipe> recipes =
          survey.offloads
              ? std::vector{inBlocks(group, true, true), inBlocks(group, true, true, 8),
                            inBlocks(group, false, true, 16), inBlocks(group, true, false)}
              : std::vector{placed(group, true, true), placed(group, false, true), placed(group, false, false)};
      std::vector<int> statements = survey.statementsIn(stages[host].leaves);
      for (const int index : group.producers) std::ranges::copy(survey.statementsIn(stages[index].leaves), std::back_inserter(statements));
      choices.insert(choices.begin(), {statements, {recipes}, oneByOne, true});
    }
    return choices;
  }

  const Survey &survey;
  Span leaves;
  std::vector<Nest> stages;
};

} // namespace

std::vector<Choice> planStages(const Survey &survey, Span leaves, int depth) {
  return StageChain(survey, leaves, depth).plan();
}

} // namespace loopweave::autoschedule
