// A fused loop counts the points of the box around its counters, row by row.
#pragma once

#include "analysis/model/Isl.h"
#include "transforms/ir/Code.h"

namespace loopweave::scan {

/// The counters of a box, as expressions.
struct Box {
  std::vector<ir::Expr> lows, extents;

  std::vector<ir::Expr> pointAt(const ir::Expr &index) const;
  ir::Expr indexOf(const std::vector<ir::Expr> &point) const;
};

/// Consecutive points of a fused loop.
struct PointRun {
  Box box;
  std::vector<isl::pw_aff> lows, extents; ///< Those of the box.
  isl::set points;                        ///< Of the box.
  ir::Expr start = 0, length = 1;
  std::optional<std::int64_t> longest = {};
  std::int64_t alignment = 0;       ///< `start` is a multiple of this.
  std::optional<isl::set> cut = {}; ///< The points of the run, in terms of its first and last. None for the whole box.
};

/// The point that a flat loop is at.
struct FlatPoint {
  int group = -1;
  std::vector<std::string> counters;
  ir::Expr index, offset; ///< In the box, and in the tile.
};

std::vector<ir::Definition> defineCounters(const std::vector<std::string> &counters,
                                           const std::vector<ir::Expr> &values);

} // namespace loopweave::scan
