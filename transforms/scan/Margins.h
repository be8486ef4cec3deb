// Where the user's own tests keep a stencil inside its image. Away from there they all pass, and need not be made:
//
//   for x  for dy  for dx:  if (y + dy >= 0 && x + dx >= 0) s += in[y + dy][x + dx];     =>     y = 0; x = 0
#pragma once

#include "transforms/scan/context/ActiveLeaves.h"
#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// Values of an innermost loop's counter, in some rows or all, at which an unrolled window is cut short or a load of a
/// vector loop is skipped.
std::vector<isl::set> marginsOf(const ActiveLeaves &active, int depth, int position, const Context &at);

} // namespace loopweave::scan
