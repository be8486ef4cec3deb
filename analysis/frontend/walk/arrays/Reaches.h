// How far flat subscripts reach under the conditions that isl cannot express.
//
//   int at = i * stride + k - pad;  if (at >= 0 && at < length) out[o * length + at]      ->      [0, length - 1] in a
//   row
#pragma once

#include "analysis/frontend/walk/arrays/Shapes.h"

namespace loopweave::walk {

struct Reach {
  Polynomial least, greatest; ///< Invariants.
  std::vector<Need> needs;
};

/// Of what the axes from `axis` on add up to. Nothing if no such condition narrows it.
std::optional<Reach> narrowedReach(Symbols &symbols, const std::vector<Alternative> &offsets, const Shape &shape,
                                   int axis);

} // namespace loopweave::walk
