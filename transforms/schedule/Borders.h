// The iterations at the ends of a loop in which a subscript is clamped, mirrored or wrapped around.
#pragma once

#include "analysis/model/Schedule.h"

namespace loopweave {

/// A margin no wider than this is cut off its loop, so that the rest needs no tests.
constexpr std::int64_t WidestBorder = 24;

/// Values of the loop's counter. The two may overlap where the loop is short.
struct Borders {
  isl::set first, last;

  bool isEmpty() const { return first.is_empty() && last.is_empty(); }
};

/// Of a loop with one counter.
Borders bordersOf(const Region &region, const LoopTree &tree, int loop);

} // namespace loopweave
