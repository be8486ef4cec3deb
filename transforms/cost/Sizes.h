// The sizes at which schedules are compared, where the source leaves them open.
#pragma once

#include "analysis/model/Region.h"
#include "transforms/cost/Polyhedron.h"

namespace loopweave::cost {

/// What a parameter is likely to stand for, judging by how the loops use it.
enum class SizeRole : std::uint8_t {
  Other,    ///< An offset, a margin, a flag.
  Extent,   ///< Of an array.
  Steps,    ///< Of a loop that no subscript follows.
  Window,   ///< Of a filter: its counter is added to another, and summed over.
  Channels, ///< Of interleaved pixels.
};

class LikelySizes {
public:
  explicit LikelySizes(const Region &region);

  SizeRole roleOf(const std::string &parameter) const { return roles.at(parameter); }
  /// The parameter by which its elements lie apart, if that bounds no loop, as in a strided view. It is mostly 1.
  const Parameter *stepOfView(int variable) const;
  /// Each array is then a few times as large as the caches, or as large as the guard admits. `scale` shrinks extents.
  Sizes at(double scale = 1) const;

private:
  /// Narrows the sizes if no loop would run with each parameter that has no role at 1.
  isl::set withSomeWork(const isl::set &admitted) const;
  bool isProductOfExtents(const Parameter &parameter) const;

  const Region &region;
  std::map<std::string, SizeRole> roles;
  double extent = 1;
};

/// The least `scale` for `LikelySizes::at` at which something still gains, roughly, given that it does at `most`.
/// Nothing if it gains at any.
std::optional<double> leastGainingScale(const std::function<bool(double)> &gainsAt, double most = 1);

/// As in `n = 3000, taps = 7`.
std::string describe(const Region &region, const Sizes &sizes);

} // namespace loopweave::cost
