// Arrays whose rows grow or shrink by a fixed amount, as in `packed[i * (i + 1) / 2 + j]`.
//
// The subscript is not affine, so all that the model knows of it is its least and its greatest value. But each element
// has one row and one column, and two more coordinates with those tell the elements apart.
#pragma once

#include "analysis/frontend/walk/algebra/Symbols.h"

namespace loopweave::walk {

/// For each offset `{ [instance] -> [element, row, column] }`, if the rows are sure not to meet.
std::optional<std::vector<isl::map>> cellsInTriangle(Symbols &symbols, const std::vector<Alternative> &offsets);

} // namespace loopweave::walk
