// Deals out the points of a flat loop to GPU threads. A thread with one brief point has one load in flight, and the
// memory then runs at half its speed. So a thread takes several: a piece of a column where subscripts need the row and
// the column, which also spares divisions, and otherwise every n-th point. Neighbouring threads stay on neighbouring
// addresses.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// A flat loop whose body is yet to be built. `active` are at the point that `counters` name, and `all` at any.
struct FlatLoop {
  const ActiveLeaves &all, &active;
  int depth;
  const PointRun &run;
  std::string index;
  std::vector<std::string> counters;
  isl::set knownOutside;
  Body body;
};

ir::Code overThreads(const FlatLoop &loop, const Context &at);

} // namespace loopweave::scan
