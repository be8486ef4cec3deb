// --measure: the calls of a region take turns between the new loops and the original ones, and both are timed.
//
//     start;  if (it is their turn && guard) { note the pass;  new loops }  else { note any failure;  original loops }
//
// At exit the program appends a line for each region to the file that LOOPWEAVE_MEASURE_LOG names. It has the calls and
// the nanoseconds of the original's turns, the same for the others, and the passes and failures of the guard; then,
// after tabs, the place and a reason for a failure. LOOPWEAVE_MEASURE_SWAP exchanges the turns.
#pragma once

#include "transforms/guard/Guard.h"

namespace loopweave::guard {

/// A declaration. The time runs until its scope ends.
ir::Code startMeasuring(const std::string &place);
Guard::Test isTurnOfNewLoops();
ir::Code notePass();
ir::Code noteFailure(const std::string &reason);

/// What all of this calls, in C that is also C++, for the top of the file.
extern const char *const MeasureRuntime;

} // namespace loopweave::guard
