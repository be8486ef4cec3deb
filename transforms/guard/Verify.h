// --verify: the new loops rehearse on the program's data, and the original ones then run for real.
//
//     start;  if (guard) { watch each element that is written;  new loops;  keep their results and restore; }
//     original loops;  compare;
#pragma once

#include "analysis/dependence/Dataflow.h"
#include "transforms/ir/Code.h"

namespace loopweave::guard {

/// What stands before the guard, and after the original loops.
ir::Code startVerifying(const Location &pragma);
ir::Code finishVerifying();

/// Runs `loops` and undoes what they wrote. Refuses a region that cannot run twice. Results that a device computed, or
/// that follow from a reordered sum, are compared with a tolerance.
ir::Code wrapInVerify(const Dataflow &flow, const ir::Code &loops, bool onDevice, const Location &pragma,
                      const isl::set &known, std::set<std::string> &taken);

/// The functions that all of this calls, in C that is also C++, for the top of the file.
extern const char *const VerifyRuntime;

} // namespace loopweave::guard
