// The cells of a variable that the source touches, as boxes.
#pragma once

#include "analysis/model/Region.h"
#include "analysis/model/Relations.h"

namespace loopweave::guard {

struct CellBox {
  isl::set cells, used;               ///< What it stands for, and the parameters with which that is anything.
  std::vector<isl::pw_aff> low, high; ///< Shorter than the axes if nothing bounds one.
  std::int64_t step = 1;              ///< Along the last axis.
};

/// The cells of each access to these variables, which have as many axes.
std::vector<isl::set> touchedBy(const Region &region, const std::vector<int> &variables);

/// One box around all that is touched of these variables, which have as many axes.
CellBox boxAround(const Region &region, const std::vector<int> &variables, const isl::set &known);

/// A few boxes that leave out the larger holes in `whole`, the box around a variable.
std::vector<CellBox> boxesWithin(const Region &region, int variable, const CellBox &whole, const isl::set &known);

/// Another array could lie between the first element of these boxes and their last.
bool leaveRoom(const Variable &variable, const std::vector<CellBox> &boxes);

} // namespace loopweave::guard
