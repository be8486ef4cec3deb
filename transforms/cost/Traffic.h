// The bytes that pass into a cache of a given size. Going outwards from each leaf, there is a first loop one iteration
// of which no longer fits; each run of the loop inside that one loads all that it touches once.
#pragma once

#include "transforms/cost/Profile.h"

namespace loopweave::cost {

class TrafficModel {
public:
  explicit TrafficModel(const std::vector<LeafProfile> &leaves);

  /// By leaf. Nothing moves if the whole region fits, as it would in repeated calls.
  std::vector<double> bytesInto(double capacity) const;
  /// All that the region touches of each storage.
  std::map<std::pair<int, int>, double> touched() const;

private:
  struct TouchedBytes {
    double held = 0;  ///< In whole cache lines.
    double moved = 0; ///< Stores count twice, and short runs count more, since prefetchers miss their start.
  };
  using ByStorage = std::map<std::pair<int, int>, TouchedBytes>;

  static ByStorage footprintOf(const LeafProfile &leaf, int level);
  /// The leaves that share a leaf's first `levels` counters.
  std::vector<int> neighbours(int leaf, int levels) const;
  /// What these leaves touch while the counters before `level` stand still.
  ByStorage together(const std::vector<int> &some, int level) const;

  const std::vector<LeafProfile> &leaves;
  std::vector<std::vector<ByStorage>> footprints; ///< By leaf and level.
};

} // namespace loopweave::cost
