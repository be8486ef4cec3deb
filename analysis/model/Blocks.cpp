#include "analysis/model/Blocks.h"

#include "analysis/model/Relations.h"
#include "analysis/model/Strings.h"

#include <set>

namespace loopweave {
namespace {

using Coordinates = std::vector<std::int64_t>;

/// Replaces the outputs at `axes` by the ranges from `low` to `high`.
isl::map withRanges(isl::map map, const std::vector<int> &axes, const Coordinates &low, const Coordinates &high) {
  for (int index = 0; index < count(axes); index++) {
    map = call(isl_map_eliminate, map, isl_dim_out, axes[index], 1);
    map = call(isl_map_lower_bound_val, map, isl_dim_out, axes[index], islValue(low[index]));
    map = call(isl_map_upper_bound_val, map, isl_dim_out, axes[index], islValue(high[index]));
  }
  return map;
}

/// Joins points into boxes, one axis at a time from the last. Each box is its least and greatest corner.
std::map<Coordinates, Coordinates> boxesOf(const MapBlock &block) {
  std::map<Coordinates, Coordinates> boxes;
  for (const auto &[member, point] : block.members) boxes.emplace(point, point);
  for (int axis = count(block.axes) - 1; axis >= 0; axis--)
    for (auto &[low, high] : boxes)
      for (;;) {
        Coordinates nextLow = low, nextHigh = high;
        nextLow[axis] = nextHigh[axis] = high[axis] + 1;
        const auto next = boxes.find(nextLow);
        if (next == boxes.end() || next->second != nextHigh) break;
        high = nextHigh;
        boxes.erase(next);
      }
  return boxes;
}

isl::map withoutFixed(isl::map map, const FixedCoordinates &fixed) {
  for (int end = count(fixed); end > 0;) {
    int first = end;
    while (first > 0 && fixed[first - 1]) first--;
    if (first < end) map = call(isl_map_project_out, map, isl_dim_out, first, end - first);
    end = first - 1;
  }
  return map;
}

MapBlock makeBlock(const std::vector<isl::map> &maps, const std::vector<FixedCoordinates> &fixed,
                   const std::vector<int> &members) {
  MapBlock block{{}, {}, maps[members[0]]};
  for (int axis = 0; axis < rankOut(block.all); axis++)
    if (std::ranges::any_of(members, [&](int member) { return fixed[member][axis] != fixed[members[0]][axis]; }))
      block.axes.push_back(axis);
  for (const int member : members) {
    Coordinates &values = block.members[member];
    for (const int axis : block.axes) values.push_back(fixed[member][axis].value());
  }
  std::optional<isl::map> all;
  for (const auto &[low, high] : boxesOf(block)) include(all, withRanges(block.all, block.axes, low, high));
  block.all = all.value();
  return block;
}

} // namespace

FixedCoordinates fixedCoordinates(const isl::map &map) {
  FixedCoordinates fixed(rankOut(map));
  for (int axis = 0; axis < count(fixed); axis++)
    if (const isl::val value = call(isl_map_plain_get_val_if_fixed, map.get(), isl_dim_out, axis);
        value.is_int() && value.abs().lt(islValue(INT32_MAX)))
      fixed[axis] = value.num_si();
  return fixed;
}

bool plainlyDiffer(const FixedCoordinates &a, const FixedCoordinates &b) {
  return !std::ranges::equal(a, b, [](const auto &x, const auto &y) { return !x || !y || x == y; });
}

isl::map MapPool::intern(const isl::map &map) {
  const std::uint32_t hash = isl_map_get_hash(map.get());
  for (auto [each, end] = known.equal_range(hash); each != end; ++each)
    if (call(isl_map_plain_is_equal, each->second.get(), map.get())) return each->second;
  return known.emplace(hash, map)->second;
}

isl::map MapCache::operator()(const isl::map &map) {
  if (!known.contains(map.get())) known.emplace(map.get(), std::pair(map, function(map)));
  return known.at(map.get()).second;
}

std::vector<MapBlock> blocksOf(const std::vector<isl::map> &maps) {
  std::vector<FixedCoordinates> fixed;
  std::vector<std::pair<isl::map, std::vector<int>>> patterns; // Without the fixed outputs.
  std::map<const isl_map *, std::pair<int, int>> seen;         // A map's first position, and its pattern.
  for (int index = 0; index < count(maps); index++) {
    if (const auto again = seen.find(maps[index].get()); again != seen.end()) {
      fixed.push_back(FixedCoordinates(fixed[again->second.first]));
      patterns[again->second.second].second.push_back(index);
      continue;
    }
    const FixedCoordinates &own = fixed.emplace_back(fixedCoordinates(maps[index]));
    const isl::map pattern = withoutFixed(maps[index], own);
    const auto known = std::ranges::find_if(patterns, [&](const auto &other) {
      return std::ranges::equal(own, fixed[other.second[0]], {}, &std::optional<std::int64_t>::has_value,
                                &std::optional<std::int64_t>::has_value) &&
             call(isl_map_plain_is_equal, pattern.get(), other.first.get());
    });
    const auto number = static_cast<int>(known - patterns.begin());
    if (known == patterns.end()) patterns.emplace_back(pattern, std::vector<int>());
    patterns[number].second.push_back(index);
    seen[maps[index].get()] = {index, number};
  }
  std::vector<MapBlock> blocks;
  blocks.reserve(patterns.size());
  for (const auto &[pattern, members] : patterns) blocks.push_back(makeBlock(maps, fixed, members));
  return blocks;
}

isl::map uniteAll(const std::vector<isl::map> &maps) {
  if (maps.size() == 1) return maps[0];
  std::optional<isl::map> all;
  for (const MapBlock &block : blocksOf(maps)) include(all, block.all);
  return all.value();
}

} // namespace loopweave
