#include "transforms/Picture.h"

#include <cmath>

namespace loopweave {
namespace {

using Coordinates = std::vector<std::int64_t>;

constexpr std::int64_t Untiled = 14;    ///< Elements shown along an axis that no tile cuts.
constexpr std::int64_t MostCells = 170; ///< Along one axis; a longer one is sampled.
constexpr std::int64_t MostPoints = 8000;
constexpr std::int64_t Halo = 4; ///< How far beyond the stage its producer is shown.
constexpr std::int64_t Large = 1 << 16;

/// The loops from the outermost to the last of the first group of tile loops; 0 if there are none.
int tileDepth(const Plan &plan, const Leaf &leaf) {
  int depth = 0;
  for (int level = 0; level < count(leaf.loops); level++) {
    const Loop &loop = plan.loops[leaf.loops[level]];
    if (loop.isCut()) return level + 1;
    const bool isOuter = std::ranges::any_of(plan.loops, [&](const Loop &inner) {
      return inner.tileSize > 0 && !inner.name.empty() && inner.tileFamily == loop.family;
    });
    if (depth > 0 && (!isOuter || loop.tileSize > 0)) break;
    if (isOuter) depth = level + 1;
  }
  return depth;
}

const Access *arrayWrite(const Region &region, const Leaf &leaf) {
  if (leaf.statement >= count(region.statements)) return nullptr;
  for (const Access &access : region.statements[leaf.statement].accesses)
    if (access.isWrite && region.variables[access.variable].rank() > 0 && access.cells.is_single_valued())
      return &access;
  return nullptr;
}

/// `{ [row, column] -> [counters of the tile] }`. Other axes of the array stand at their first index.
isl::map tilesOf(const Region &region, const Leaf &leaf, int counters, const isl::set &sizes) {
  isl::map tiles = arrayWrite(region, leaf)->cells.reverse().apply_range(keepOut(leaf.counters, 0, counters));
  tiles = tiles.intersect_params(sizes).project_out_all_params();
  const int axes = rankIn(tiles);
  if (axes == 1) return tupleOf(1, {constant(1, 0), dimension(1, 0)}).reverse().apply_range(tiles);
  if (axes > 2)
    tiles = tiles.intersect_domain(
        slice(axes, 0, axes - 2).intersect_range(keepDims(tiles.domain(), 0, axes - 2).lexmin()).domain());
  return keepIn(tiles, axes - 2, 2);
}

/// `{ [step, row] -> [counters of the tile] }` if the outermost loop writes the same elements again and is tiled.
std::optional<isl::map> tilesInTime(const Region &region, const Leaf &leaf, int counters, const isl::set &sizes) {
  const Statement &statement = region.statements[leaf.statement];
  const int loops = rank(statement.domain);
  if (loops < 2 || loops != count(statement.loops)) return {};
  const isl::map tiles = keepOut(leaf.counters, 0, counters).intersect_params(sizes).project_out_all_params();
  const auto followsTime = [&](const isl::map &map) { return !keepIn(map, 1, loops - 1).is_single_valued(); };
  if (followsTime(arrayWrite(region, leaf)->cells) || !followsTime(tiles)) return {};
  return keepIn(tiles, 0, 2);
}

/// Each parameter of the tiles is `size` if the guard allows that, and otherwise something that it does allow.
isl::set sizesNear(const Region &region, const Leaf &leaf, std::int64_t size) {
  isl::set sizes = leaf.counters.domain().params().intersect(region.assumptions).intersect(region.facts);
  for (const Parameter &each : region.parameters) {
    const isl::set fixed = sizes.intersect(parameter(0, each.name).eq_set(constant(0, size)).params());
    if (!fixed.is_empty()) sizes = fixed;
  }
  return sizes.sample();
}

std::int64_t least(const isl::set &set, int position) { return set.dim_min_val(position).num_si(); }
std::int64_t extent(const isl::set &set, int position) {
  return set.dim_max_val(position).num_si() - least(set, position) + 1;
}

struct Window {
  std::int64_t first = 0, length = 0, step = 1;
  bool isWhole = false; ///< It reaches the end of the axis, so what lies beyond it is a halo.

  std::int64_t cells() const { return (length + step - 1) / step; }
  isl::set along(int axis, std::int64_t margin) const {
    const isl::pw_aff offset = dimension(2, axis).sub(constant(2, first));
    return offset.ge_set(constant(2, -margin * step))
        .intersect(offset.lt_set(constant(2, length + (isWhole ? margin * step : 0))))
        .intersect(offset.mod(islValue(step)).eq_set(constant(2, 0)));
  }
};

class Painter {
public:
  Painter(const Region &region, const Plan &plan, const Leaf &host, int depth)
      : region(region), host(host), depth(depth), tileLoop(plan.loops[host.loops[depth - 1]]),
        counters(plan.counterCount(host, depth)) {
    const auto side =
        std::max<std::int64_t>(10, std::llround(std::sqrt(6.0 * static_cast<double>(tileLoop.cutPoints))) | 1);
    sizes = sizesNear(region, host, tileLoop.isCut() ? side : Large);
    const std::optional<isl::map> overTime =
        tileLoop.isCut() ? std::nullopt : tilesInTime(region, host, counters, sizes);
    showsTime = overTime.has_value();
    tiles = (overTime ? *overTime : tilesOf(region, host, counters, sizes)).lexmin();
    const isl::set cells = tiles.domain(), firstTile = tiles.intersect_range(tiles.range().lexmin()).domain();
    for (int axis = 0; axis < 2; axis++) {
      const std::int64_t whole = extent(cells, axis), tile = extent(firstTile, axis);
      const std::int64_t wanted = tileLoop.isCut() ? 4 * side
                                  : tile == whole  ? Untiled
                                                   : std::max(Untiled, tile * 5 / 2);
      const std::int64_t length = std::min(whole, wanted);
      windows.push_back({least(cells, axis), length, (length + MostCells - 1) / MostCells, length == whole});
    }
    while (windows[0].cells() * windows[1].cells() > MostPoints)
      std::ranges::max_element(windows, {}, &Window::cells)->step++;
    for (int position = counters - tileLoop.width; tileLoop.isCut() && position < counters; position++)
      cutBox.emplace_back(least(tiles.range(), position), extent(tiles.range(), position));
  }

  Explanation::Picture paint(const Plan &plan) const {
    Explanation::Picture picture{nameOf(host), "", {}, {}, windows[0].step, windows[1].step};
    const std::map<Coordinates, std::vector<Explanation::Point>> byTile = pointsOf(tiles, 0);
    if (byTile.empty()) return picture;
    const Coordinates &middle = std::next(byTile.begin(), count(byTile) / 2)->first;
    int number = 0, middleNumber = 0;
    for (const auto &[tile, points] : byTile) {
      if (tile == middle) middleNumber = number;
      for (const Explanation::Point &point : points) picture.points.push_back({point.row, point.column, number});
      number++;
    }
    if (showsTime) {
      picture.rowLoop = region.loops[region.statements[host.statement].loops[0]].name;
      picture.columnLoop = region.loops[region.statements[host.statement].loops[1]].name;
      return picture;
    }
    for (const Leaf &leaf : plan.leaves) {
      if (&leaf == &host) break;
      if (commonDepth(leaf.loops, host.loops) < depth || !arrayWrite(region, leaf) || nameOf(leaf) == picture.stage)
        continue;
      if (std::exchange(picture.producer, nameOf(leaf)) != nameOf(leaf)) picture.producerPoints.clear();
      std::ranges::copy(pointsOf(tilesOf(region, leaf, counters, sizes), Halo)[middle],
                        std::back_inserter(picture.producerPoints));
    }
    for (Explanation::Point &point : picture.producerPoints) point.tile = middleNumber;
    return picture;
  }

private:
  std::string nameOf(const Leaf &leaf) const { return region.variables[arrayWrite(region, leaf)->variable].name; }

  /// The counters of a cut loop name a point, and become the number of the run of points that it is in.
  Coordinates tileAt(Coordinates values) const {
    if (!tileLoop.isCut()) return values;
    std::int64_t index = 0;
    const size_t outer = values.size() - cutBox.size();
    for (size_t part = 0; part < cutBox.size(); part++)
      index = index * cutBox[part].second + values[outer + part] - cutBox[part].first;
    values.resize(outer);
    values.push_back(index / tileLoop.cutPoints);
    return values;
  }

  std::map<Coordinates, std::vector<Explanation::Point>> pointsOf(const isl::map &cells, std::int64_t margin) const {
    std::map<Coordinates, std::vector<Explanation::Point>> points;
    flatten(cells.intersect_domain(windows[0].along(0, margin).intersect(windows[1].along(1, margin))))
        .foreach_point([&](const isl::point &point) {
          const isl::multi_val values = point.multi_val();
          Coordinates tile;
          for (int position = 0; position < counters; position++) tile.push_back(values.at(2 + position).num_si());
          points[tileAt(tile)].push_back({values.at(0).num_si(), values.at(1).num_si(), 0});
        });
    return points;
  }

  const Region &region;
  const Leaf &host;
  int depth;
  const Loop &tileLoop;
  int counters;
  bool showsTime = false;
  isl::set sizes;
  isl::map tiles;
  std::vector<Window> windows; ///< Of rows and of columns.
  std::vector<std::pair<std::int64_t, std::int64_t>>
      cutBox; ///< The first value and the extent of each counter of a cut.
};

} // namespace

std::optional<Explanation::Picture> drawPicture(const Region &region, const Plan &plan) {
  if (std::ranges::any_of(plan.loops, &Loop::isCutAtRunTime)) return {};
  resetIslBudget();
  for (int index = count(plan.leaves); index-- > 0;) {
    const Leaf &leaf = plan.leaves[index];
    try {
      if (const int depth = tileDepth(plan, leaf); depth > 0 && arrayWrite(region, leaf))
        return Painter(region, plan, leaf, depth).paint(plan);
    } catch (const isl::exception &) { // A stage that is empty or unbounded at these sizes has no picture.
      return {};
    }
  }
  return {};
}

} // namespace loopweave
