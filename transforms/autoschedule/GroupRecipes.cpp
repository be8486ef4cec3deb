#include "transforms/autoschedule/GroupRecipes.h"

#include "transforms/autoschedule/Patterns.h"

#include <bit>

namespace loopweave::autoschedule {
namespace {

/// How much of what may speed up a stage a recipe asks for.
enum class Effort : std::uint8_t { None, Lanes, All };

class GroupWriter {
public:
  GroupWriter(const StageChain &chain, const Group &group)
      : chain(chain), survey(chain.survey), stages(chain.stages), group(group), host(stages[group.host]),
        writer(survey, host) {}

  Recipe inBlocks(bool inlines, bool moves, std::int64_t rows = 32) {
    constexpr std::int64_t Columns = 32, Threads = 1024;
    const std::vector<Nest> moved = inlineProducers(inlines);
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
    moveProducers(moved, blocks.back());
    return writer.recipe;
  }

  Recipe placed(const std::vector<int> &around, Effort effort) {
    constexpr std::int64_t RowsPerHaloRow = 16, LeastStrip = 32, MostStrip = 128;
    const int row = chain.rowLoop(host).value();
    std::vector<Nest> moved = inlineProducers(effort == Effort::All);
    const bool flat = survey.isInnermostLong(row);
    Writer::Halves strip{survey.nameOf(row), survey.nameOf(row)};
    if (flat) {
      const std::int64_t bytes = (count(moved) + 2) * survey.elementBytes(host.main);
      strip = writer.split(strip.outer, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(
                                            std::max<std::int64_t>(survey.target.level1Bytes / 2 / bytes, 64))));
    } else if (group.halo > 0) {
      strip = writer.split(strip.outer, around.empty() ? std::clamp(RowsPerHaloRow * group.halo, LeastStrip, MostStrip)
                                                       : rowsOfReusedStrip());
    }
    const std::string place = flat ? strip.outer : strip.inner;
    Names order{strip.outer};
    for (const int loop : around) order.push_back(survey.nameOf(loop));
    if (place != strip.outer) order.push_back(place);
    for (int level = 0; host.path[level] != row; level++) order.push_back(survey.nameOf(host.path[level]));
    if (row != host.loop || !around.empty()) writer.add("reorder", order);

    moveProducers(moved, place == strip.outer && !around.empty() ? survey.nameOf(around.back()) : place);
    writer.threads("parallel", {strip.outer}, around.empty() ? host : survey.nestAt(around.front()),
                   1.0 / (count(group.producers) + 1));
    if (effort == Effort::None) return writer.recipe;
    if (flat && survey.suitsLanes(row)) writer.add("vectorize", {strip.inner});
    if (!flat) moved.push_back(host);
    vectorizeRows(moved, effort);
    if (effort == Effort::All && around.empty()) writer.stream(host);
    return writer.recipe;
  }

  Recipe behindFirst(Effort effort) {
    constexpr std::int64_t Rows = 64, Elements = 2048;
    const Nest &first = stages[group.producers.front()];
    const int row = chain.rowLoop(first).value();
    if (row != first.loop) return {};
    const bool flat = survey.isInnermostLong(row);
    writer.focus(first);
    const Writer::Halves strip = writer.split(survey.nameOf(row), flat ? Elements : Rows);
    writer.threads("parallel", {strip.outer}, first, 1.0 / (count(group.producers) + 1));
    if (flat && effort != Effort::None && survey.suitsLanes(row)) writer.add("vectorize", {strip.inner});
    std::vector<Nest> others;
    for (const int index : group.producers)
      if (index != group.producers.front()) others.push_back(stages[index]);
    others.push_back(host);
    placeEach(others, writer.stageName(first) + "." + (flat ? strip.outer : strip.inner));
    if (!flat) others.insert(others.begin(), first);
    if (effort != Effort::None) vectorizeRows(others, Effort::Lanes);
    return writer.recipe;
  }

  Recipe inStrips(std::optional<int> columns, Effort effort) {
    constexpr std::int64_t RowsOfProduct = 96; // They repay the packing of its other operand.
    constexpr std::int64_t Columns = 256;
    std::vector<Nest> moved = inlineProducers(false);
    const int row = chain.stripLoop(host).value();
    const auto isProduct = [&](const Nest &stage) { return !tileContraction(survey, stage).empty(); };
    const bool hasProduct = isProduct(host) || std::ranges::any_of(moved, isProduct);
    if (columns && hasProduct) return {};
    Names strips{writer.block(survey.nameOf(row), hasProduct ? RowsOfProduct : rowsOfReusedStrip(), "_strip")};
    if (columns) strips.push_back(writer.block(survey.nameOf(*columns), Columns, "_strip"));
    Names order = strips;
    for (int level = 0; host.path[level] != columns.value_or(row); level++)
      order.push_back(survey.nameOf(host.path[level]));
    if (order.size() > 1) writer.add("reorder", order);
    moveProducers(moved, strips.back());
    moved.push_back(host);
    writer.threads("parallel", strips, std::ranges::max(moved, {}, [](const Nest &stage) { return stage.path.size(); }),
                   1.0 / count(moved));
    for (const Nest &stage : moved) scheduleInStrip(stage, effort);
    return writer.recipe;
  }

private:
  /// A strip that is gone over many times has to stay in the cache, at the price of more rows computed twice.
  std::int64_t rowsOfReusedStrip() const { return std::clamp<std::int64_t>(4 * group.halo, 16, 64); }

  /// Returns the producers that are left to move.
  std::vector<Nest> inlineProducers(bool inlines) {
    std::vector<Nest> moved;
    Names inlined;
    for (const int index : group.producers) {
      if (inlines && chain.isWorthInlining(stages[index]))
        inlined.push_back(writer.stageName(stages[index]));
      else
        moved.push_back(stages[index]);
    }
    if (!inlined.empty()) writer.addVerbatim("inline", inlined);
    return moved;
  }

  void placeEach(const std::vector<Nest> &moved, const std::string &at) {
    for (const Nest &stage : moved)
      writer.recipe.onNests.emplace_back(survey.statementOf(stage.main).loops[stage.depth],
                                         writer.directive("compute_at", {at}));
  }

  void moveProducers(const std::vector<Nest> &moved, const std::string &loop) {
    const std::string at = writer.stageName(host) + "." + loop;
    if (!moved.empty() && chain.pullsExactly(group))
      writer.addVerbatim("compute_at", {at});
    else
      placeEach(moved, at);
  }

  void vectorizeRows(const std::vector<Nest> &all, Effort effort) {
    std::vector<Nest> plain;
    for (const Nest &stage : all)
      if (const std::optional<int> pixels = effort == Effort::All ? pixelLoop(survey, stage) : std::nullopt;
          pixels && pixels != chain.stripLoop(stage))
        writer.recipe.append(vectorizePixels(survey, stage, *pixels));
      else
        plain.push_back(stage);
    writer.lanes(plain);
  }

  void scheduleInStrip(const Nest &stage, Effort effort) {
    if (effort == Effort::None) return;
    const std::vector<int> outer = perfectNest(survey.tree, stage.loop);
    const std::vector<Nest> parts = survey.nestsIn(stage.leaves, stage.depth + count(outer));
    if (const Proposal product = tileContraction(survey, stage); !product.empty()) {
      writer.recipe.append((effort == Effort::All ? product.front() : product.back()).withoutThreads());
    } else if (parts.size() > 1 && !pixelLoop(survey, stage)) {
      for (const Nest &part : parts) scheduleInStrip(part, effort);
    } else if (Writer chains(survey, stage); effort == Effort::All && !pixelLoop(survey, stage) &&
                                             stage.loop != host.loop && survey.isIndependent(stage.loop) &&
                                             interleaveChains(survey, stage, chains, false)) {
      writer.recipe.append(chains.recipe);
    } else {
      vectorizeRows({stage}, effort);
    }
  }

  const StageChain &chain;
  const Survey &survey;
  const std::vector<Nest> &stages;
  const Group &group;
  const Nest &host;
  Writer writer;
};

Recipe fused(const StageChain &chain, int first, int end, bool streams) {
  constexpr std::int64_t Chunk = 4096;
  const Survey &survey = chain.survey;
  const Nest &last = chain.stages[end - 1];
  Writer writer(survey, last);
  Names names;
  for (int index = first; index < end; index++) names.push_back(writer.stageName(chain.stages[index]));
  writer.addVerbatim("fuse", names);
  if (survey.offloads) return writer.recipe;
  Writer::Halves loops{survey.nameOf(last.loop), survey.nameOf(last.path.back())};
  const bool outermost = last.depth == survey.pragma.depth;
  if (last.path.size() == 1 && outermost && streams) loops = writer.split(loops.outer, Chunk);
  if (last.path.size() > 1 || outermost) writer.threads("parallel", {loops.outer}, last, 1.0 / (end - first));
  writer.add("vectorize", {loops.inner});
  if (streams) writer.stream(last);
  return writer.recipe;
}

template <class Write> Proposal byEffort(const Write &write) {
  return {write(Effort::All), write(Effort::Lanes), write(Effort::None)};
}

} // namespace

Proposal fuseStages(const StageChain &chain, int first, int last) {
  return {fused(chain, first, last, true), fused(chain, first, last, false)};
}

Proposal inRings(const StageChain &chain, const Group &group, const std::vector<int> &around) {
  return byEffort([&](Effort effort) { return GroupWriter(chain, group).placed(around, effort); });
}

Proposal behindFirstStage(const StageChain &chain, const Group &group) {
  return {GroupWriter(chain, group).behindFirst(Effort::Lanes), GroupWriter(chain, group).behindFirst(Effort::None)};
}

Proposal inWholeStrips(const StageChain &chain, const Group &group, std::optional<int> columns) {
  return byEffort([&](Effort effort) { return GroupWriter(chain, group).inStrips(columns, effort); });
}

Proposal inKernel(const StageChain &chain, const Group &group) {
  return {GroupWriter(chain, group).inBlocks(true, true), GroupWriter(chain, group).inBlocks(true, true, 8),
          GroupWriter(chain, group).inBlocks(false, true, 16), GroupWriter(chain, group).inBlocks(true, false)};
}

} // namespace loopweave::autoschedule
