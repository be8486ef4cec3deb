// Times the regions inside the user's program, so that its build and its set-up do not count.
#pragma once

#include "tool/Pipeline.h"

#include <map>

namespace loopweave {

/// The rewritten file, with each region timed. At exit, the program appends its times to `log`. `unscoped` has the
/// offsets of the sites that declare names for the code after them.
std::string withStopwatch(SourceFile file, const std::set<unsigned> &unscoped, const std::string &log);

struct Timing {
  double calls = 0, total = 0, fastest = 0; ///< Seconds.
  std::map<size_t, double> bySite;          ///< The parts of `total`.
};

/// No calls if no region ran.
Timing readTiming(const std::string &log);

} // namespace loopweave
