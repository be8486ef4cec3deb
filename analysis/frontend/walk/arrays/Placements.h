// The parts of one array that lie at run-time offsets of their own are arrays of their own, which the guard keeps
// apart:
//
//   u[next][y][x] = u[now][y - 1][x]      or      (pool + to)[i] = (pool + from)[i]
#pragma once

#include "analysis/frontend/walk/arrays/Cells.h"

namespace loopweave::walk {

/// The uses of the variable at `start` by part, or all of them as one.
std::vector<std::vector<ShapedTouch>> partsOfArray(Walker &walker, Memory &memory, const Lvalue &start,
                                                   const std::vector<ShapedTouch> &uses);

} // namespace loopweave::walk
