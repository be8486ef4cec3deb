// Finds the element that an access names at some place: in the user's variable, in a buffer, or on the device.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// One access of an active leaf. `fragment` is the code that its site lies in, if that matters.
struct ActiveAccess {
  const ActiveLeaf &live;
  int index = -1;
  const Fragment *fragment = nullptr;

  const Route &route() const { return live.leaf->routes[index]; }
  const Access &in(const Context &at) const { return at.statementOf(live).accesses[index]; }
};

/// The coordinates of the element, unless data chooses them.
std::optional<std::vector<isl::pw_aff>> cellOf(const ActiveAccess &access, const Context &at);
/// The offset of a cell from the flat index alone, if the array has the rows that the loop has.
std::optional<ir::Expr> contiguousOffset(const Variable &variable, const std::vector<isl::pw_aff> &cell,
                                         const Context &at);

/// In the user's variable.
ir::Expr realElement(int variable, const std::vector<isl::pw_aff> &cell, const Context &at);
ir::Expr realElement(const ActiveAccess &access, const Context &at);
ir::Expr bufferElement(const ActiveAccess &access, int buffer, const Context &at);
/// In its storage, accumulators aside.
ir::Expr storedElement(const ActiveAccess &access, const Context &at);
/// What the access finds at the points where its buffer has nothing for it.
ir::Expr outsideValue(const ActiveAccess &access, const Context &at);

bool inDeviceMemory(const ActiveAccess &access, const Context &at);
/// On the device, the element behind an `Access::sharedSite`.
ir::Expr pickedElement(const ActiveAccess &access, const Context &at);

} // namespace loopweave::scan
