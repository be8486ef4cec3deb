// Nests whose two outer loops can be tiled together only after a skew, or whose tiles depend on each other:
//
//     for diagonal:  parallel for to:  yo = diagonal - to:  for yi, ti:  the rest
#include "transforms/autoschedule/Patterns.h"

namespace loopweave::autoschedule {
namespace {

constexpr int MostLeaves = 16;

struct Sweeps {
  std::vector<Nest> sweeps; ///< The deepest nests in the body of the first loop.
  int inner = 0;            ///< Long loops inside the second.
  bool chained = false;     ///< An innermost loop is serial.
  bool wraps = false;       ///< The grid is periodic along the second loop.
  bool steps = false;       ///< The first loop goes over the same elements again and again.
};

/// Names the second loop of the band, after merging the sweeps if they call it differently.
std::string secondLoop(const Survey &survey, const Sweeps &band, Writer &writer) {
  const std::string &name = survey.nameOf(band.sweeps.back().loop);
  if (std::ranges::all_of(band.sweeps, [&](const Nest &sweep) { return survey.nameOf(sweep.loop) == name; }))
    return name;
  Names loops;
  for (const Nest &sweep : band.sweeps) loops.push_back(writer.stageName(sweep) + "." + survey.nameOf(sweep.loop));
  writer.addVerbatim("fuse", loops);
  return name;
}

Recipe write(const Survey &survey, const Nest &nest, const Sweeps &band, bool jams) {
  constexpr std::int64_t Chains = 4;
  const std::int64_t perKilobyte = std::max<std::int64_t>(1024 / survey.elementBytes(nest.main), 1);
  const bool sums = band.inner == 1 && band.chained && !band.steps;
  const std::vector<std::int64_t> sizes = band.inner == 0 && band.chained
                                              ? std::vector<std::int64_t>{64, 2 * perKilobyte}
                                          : band.inner == 0 ? std::vector<std::int64_t>{64, 8 * perKilobyte}
                                          : band.inner > 1  ? std::vector<std::int64_t>{4, 8}
                                          : band.steps      ? std::vector<std::int64_t>{4, 32}
                                                            : std::vector<std::int64_t>{32, 32};
  Writer writer(survey, nest);
  const std::string first = survey.nameOf(nest.loop), second = secondLoop(survey, band, writer);
  if (band.wraps) writer.add("fold", {second});
  writer.add("skew", {first, second});
  if (jams && band.inner == 1 && !sums) writer.add("skew", {second, survey.nameOf(nest.path.back())});
  const Names tiles = writer.tile({first, second}, sizes);
  // With the steps innermost, the rows in use are few however many the tile has.
  if (band.inner > 0 && !band.chained) writer.add("reorder", {tiles[3], tiles[2]});
  writer.threads("wavefront", {tiles[0], tiles[1]}, nest, 16);
  if (jams && !sums) writer.add("unroll", {tiles[band.inner == 0 ? 2 : 3]}, {survey.chains(Chains)});
  if (jams && band.inner == 0) cacheSums(survey, nest.main, writer, tiles[2]);
  if (band.inner > 0)
    writer.lanes({nest});
  else if (std::ranges::all_of(band.sweeps, [&](const Nest &sweep) { return survey.suitsLanes(sweep.loop); }))
    writer.add("vectorize", {tiles[3]});
  return writer.recipe;
}

/// Time steps in tiles that all threads start at once. A grid that wraps around is folded first, which makes its two
/// ends neighbours.
Recipe inDiamonds(const Survey &survey, const Nest &nest, const Sweeps &band, std::int64_t steps) {
  constexpr std::int64_t Rows = 64, Planes = 32, RowBytes = 16384, StepsInRow = 8, Starts = 8;
  Writer writer(survey, nest);
  const std::string first = survey.nameOf(nest.loop), second = secondLoop(survey, band, writer);
  if (band.wraps) writer.add("fold", {second});
  const Names tiles =
      writer.tile({first, second},
                  band.inner == 0   ? std::vector{steps * StepsInRow, RowBytes / survey.elementBytes(nest.main)}
                  : band.inner == 1 ? std::vector{steps, Rows}
                                    : std::vector{steps / 2, Planes},
                  "diamond");
  if (!writer.limitThreads(tiles[1], nest, Starts * (band.inner == 0 ? 4 : 1))) return {};
  if (band.inner > 0) {
    writer.lanes({nest});
    return writer.recipe;
  }
  writer.add("reorder", {tiles[2], tiles[3]});
  if (std::ranges::all_of(band.sweeps, [&](const Nest &sweep) { return survey.suitsLanes(sweep.loop); }))
    writer.add("vectorize", {tiles[3]});
  return writer.recipe;
}

/// Each step updates the later columns from its own, as an orthogonalization does. A block of columns stays in the
/// cache for many steps, with the lanes across it.
Recipe inColumnBlocks(const Survey &survey, const Nest &nest, const Nest &sweep, bool caches) {
  constexpr std::int64_t Steps = 32, RowBytes = 256, Starts = 16;
  Writer writer(survey, nest);
  const Names band{survey.nameOf(nest.loop), survey.nameOf(sweep.loop)};
  writer.add("skew", band);
  const Names tiles = writer.tile(band, {Steps, std::min(RowBytes / survey.elementBytes(nest.main), ShortLoop)});
  writer.threads("wavefront", {tiles[0], tiles[1]}, nest, Starts, true);
  std::set<std::string> inner;
  std::map<int, std::string> scopes;
  for (const int leaf : sweep.deepest) {
    const int down = survey.tree.leaves[leaf].loops.back();
    if (inner.insert(survey.nameOf(down)).second) writer.add("reorder", {survey.nameOf(down), tiles[3]});
    const std::vector<Access> &accesses = survey.statementOf(leaf).accesses;
    for (int index = 0; index < count(accesses); index++)
      if (accesses[index].isWrite && survey.stride(leaf, index, sweep.loop) != Stride::None)
        scopes.emplace(accesses[index].variable, tiles[survey.stride(leaf, index, down) == Stride::None ? 2 : 1]);
  }
  writer.add("vectorize", {tiles[3]});
  for (const auto &[variable, loop] : scopes)
    if (caches) writer.cache(variable, loop);
  return writer.recipe;
}

/// A row at one end of a sweep reads one at the other end.
bool wrapsAround(const Survey &survey, const Nest &sweep) {
  const std::int64_t far = survey.trips(sweep.loop).value_or(INT32_MAX) / 2;
  for (const int leaf : sweep.deepest)
    for (int index = 0; index < count(survey.statementOf(leaf).accesses); index++) {
      const Access &access = survey.statementOf(leaf).accesses[index];
      if (access.cells.n_basic_map() == 1 && !access.cells.wrap().involves_locals()) continue;
      const isl::set back = call(isl_set_neg, survey.steps(leaf, index, sweep.loop, true));
      for (int axis = 0; axis < rank(back) && !back.is_empty(); axis++)
        if (ceilingOf(back, axis).value_or(far) >= far) return true;
    }
  return false;
}

/// Some element is stored to more than once.
bool rewrites(const Survey &survey, const Nest &nest) {
  return std::ranges::any_of(survey.statementOf(nest.main).accesses,
                             [&](const Access &access) { return access.isWrite && !access.cells.is_injective(); });
}

} // namespace

std::vector<Proposal> tileWavefronts(const Survey &survey, const Nest &nest) {
  if (nest.path.size() < 2 || survey.isShort(nest.loop) || nest.leaves.last - nest.leaves.first > MostLeaves) return {};
  Sweeps band{survey.nestsIn(nest.leaves, nest.depth + 1)};
  std::erase_if(band.sweeps, [&](const Nest &sweep) { return !contains(nest.deepest, sweep.main); });
  if (band.sweeps.empty() ||
      std::ranges::any_of(band.sweeps, [&](const Nest &sweep) { return survey.isShort(sweep.loop); }))
    return {};
  band.inner = static_cast<int>(
      std::count_if(nest.path.begin() + 2, nest.path.end(), [&](int loop) { return !survey.isShort(loop); }));
  if (band.inner == 0 && nest.depth > survey.pragma.depth) return {}; // Too little work in a diagonal.

  band.steps = !survey.isUneven(nest, nest.loop);
  for (const int leaf : nest.deepest) {
    const int innermost = survey.tree.leaves[leaf].loops.back();
    band.chained |= !survey.isShort(innermost) && !survey.isUnordered(innermost, survey.tree.depthOf(innermost));
  }
  // A table whose rows each follow from the last is written once, and its rows can take lanes as they are.
  if (band.inner == 0 && !band.chained && !rewrites(survey, nest)) return {};
  if (const Nest &sweep = band.sweeps.front(); band.sweeps.size() == 1 && nest.path.size() == 3 && !band.steps &&
                                               survey.isIndependent(sweep.loop) &&
                                               survey.countStrides(sweep.deepest, sweep.loop, Stride::Far) == 0 &&
                                               survey.countStrides(sweep.deepest, nest.path.back(), Stride::Far) > 0)
    return {{inColumnBlocks(survey, nest, sweep, true), inColumnBlocks(survey, nest, sweep, false)}};
  std::vector<Proposal> proposals;
  if (band.steps &&
      std::ranges::all_of(band.sweeps, [&](const Nest &sweep) { return survey.isIndependent(sweep.loop); })) {
    band.wraps = std::ranges::any_of(band.sweeps, [&](const Nest &sweep) { return wrapsAround(survey, sweep); });
    proposals.push_back({inDiamonds(survey, nest, band, 8), inDiamonds(survey, nest, band, 4)});
  }
  // Diamonds keep the threads busy however few the steps are. Of a volume they make few tiles, so there both compete.
  Proposal &tiles = proposals.empty() || band.inner > 1 ? proposals.emplace_back() : proposals.back();
  // Jammed rows pass their values through memory, which takes longer than a few steps on integers.
  const bool waits = std::ranges::any_of(survey.statementOf(nest.main).accesses, [&](const Access &access) {
    return access.isWrite && survey.region.variables[access.variable].isFloating;
  });
  if (band.chained && waits && band.inner < 2 && band.sweeps.size() == 1)
    tiles.push_back(write(survey, nest, band, true));
  tiles.push_back(write(survey, nest, band, false));
  return proposals;
}

} // namespace loopweave::autoschedule
