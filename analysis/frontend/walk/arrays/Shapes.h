// Recovers the axes of an array from its flat subscripts.
//
//   a[(y + 1) * (w + 2) + x - 1], a[y * (w + 2) + w + 1]   ->   strides w + 2, 1;   [y + 1][x - 1], [y][w + 1]
//
// Any split is right as long as the rows do not spill, which the guard tests. This picks the one likely to pass.
#pragma once

#include "analysis/frontend/walk/algebra/Symbols.h"

namespace loopweave::walk {

struct Shape {
  std::vector<Polynomial> strides;                  ///< Outermost first; the last is 1.
  std::vector<std::vector<Polynomial>> coordinates; ///< For each offset.
};

/// The value with every atom at one large size, which orders strides.
double magnitude(const Polynomial &stride);

/// The factors of the varying terms that are not constants, without their sign.
std::set<Polynomial> runTimeStrides(const Symbols &symbols, const Polynomial &offset);

/// One shape for all these offsets, each given with the instances that use it.
Shape recoverShape(Symbols &symbols, const std::vector<Alternative> &offsets);

} // namespace loopweave::walk
