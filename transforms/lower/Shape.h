// How large a buffer has to be.
#pragma once

#include "analysis/dependence/Order.h"
#include "analysis/model/Plan.h"

namespace loopweave {

/// The cells of an access, cut to the size of its array where data picks them.
isl::map withinKnownSize(const Region &region, const Access &access);

/// All the elements that an array has, if its type or its `size()` tells.
std::optional<isl::set> existingElements(const Variable &variable);

/// `{ [counters] -> [cell] }` for each leaf.
using LeafCells = std::map<int, std::optional<isl::map>>;

/// The map has one value for each point, and that changes with this coordinate of the point.
bool movesWith(const isl::map &values, int position);

/// Adds one access, given as `{ [point] -> [cell] }`.
void addCells(const Plan &plan, int leaf, const isl::map &cells, LeafCells &all);

/// Sets the axes to the box around the cells of one lifetime. False if nothing bounds them.
bool fitBox(const Plan &plan, const LeafCells &used, Buffer &buffer);

/// Makes a ring of each axis along which fewer cells are live at a time than the box holds. If nothing is `written`,
/// all cells of a lifetime count as live together.
void foldRings(const Plan &plan, const LeafCells &used, const LeafCells &written, Buffer &buffer);

/// Its size, if that is a constant.
std::optional<std::int64_t> constantBytes(const Region &region, const Plan &plan, const Buffer &buffer);

/// Refuses a buffer inside a vector loop that is too large for each lane to have its own.
void checkLanes(const Region &region, const Plan &plan, const Buffer &buffer);

} // namespace loopweave
