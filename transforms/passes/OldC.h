// C89 lets no loop declare its counter. This runs on the whole site, since the guard has loops too.
//
//   for (int x = 0; x < w; x++) ...   =>   { int x; for (x = 0; x < w; x++) ... }
#pragma once

#include "transforms/ir/Code.h"

namespace loopweave::passes {

ir::Code declareCountersOutside(ir::Code code);

} // namespace loopweave::passes
