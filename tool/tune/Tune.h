// `loopweave tune`: searches for a faster schedule by timing candidates in the user's program.
#pragma once

#include "tool/CommandLine.h"

namespace loopweave {

/// Returns the exit status. Throws `Failure`.
int tune(const CommandLine &line);

} // namespace loopweave
