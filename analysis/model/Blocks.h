// Written-out code touches `m[i][0][0]`, `m[i][0][1]` and so on. Taken as one block, such accesses cost isl no more
// than a loop over them would.
#pragma once

#include "analysis/model/Isl.h"

#include <functional>
#include <map>

namespace loopweave {

/// For each output of a map, its value if the map plainly states it.
using FixedCoordinates = std::vector<std::optional<std::int64_t>>;
FixedCoordinates fixedCoordinates(const isl::map &map);
/// Some output is fixed in both, to different values.
bool plainlyDiffer(const FixedCoordinates &a, const FixedCoordinates &b);

/// Makes maps that are plainly equal one object, so that what is worked out for one can be looked up for the others.
class MapPool {
public:
  isl::map intern(const isl::map &map);

private:
  std::multimap<std::uint32_t, isl::map> known; ///< By hash.
};

/// The results of one function of maps, by the identity of the argument.
class MapCache {
public:
  explicit MapCache(std::function<isl::map(const isl::map &)> function) : function(std::move(function)) {}
  isl::map operator()(const isl::map &map);

private:
  std::function<isl::map(const isl::map &)> function;
  std::map<const isl_map *, std::pair<isl::map, isl::map>> known; ///< Holding the argument keeps its address taken.
};

/// Maps that differ only in their fixed coordinates.
struct MapBlock {
  std::vector<int> axes;                            ///< The outputs in which they differ.
  std::map<int, std::vector<std::int64_t>> members; ///< By position among the maps: its values there.
  isl::map all;                                     ///< Their union.
};

std::vector<MapBlock> blocksOf(const std::vector<isl::map> &maps);

/// The union of at least one map, with few pieces for each block.
isl::map uniteAll(const std::vector<isl::map> &maps);

} // namespace loopweave
