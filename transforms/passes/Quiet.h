// Once an access is replaced, the compiler may find fault with text that is right. The original loops still draw
// whatever warning is due.
//
//   tmp_ring[x] = in[x];   =>   quiet: tmp_ring[x] = in[x];
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code silenceFalseAlarms(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
