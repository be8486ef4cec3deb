// The loop over tiles whose size is a parameter. Where each tile starts is one more parameter to isl.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

ir::Code runTimeTiles(const ActiveLeaves &active, int depth, const Context &at, const Body &body);

} // namespace loopweave::scan
