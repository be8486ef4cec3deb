// Gives new threads the caller's floating-point mode, and lets a team that does nothing but share one loop start there.
//
//   team: for y: omp for nowait   =>   for y: omp parallel for
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code startTeams(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
