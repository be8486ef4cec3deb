// `loopweave suggest`
#pragma once

#include "tool/CommandLine.h"

namespace loopweave {

struct SuggestResult {
  std::string report;         ///< In the format that was asked for.
  std::set<std::string> read; ///< The files that it is about.
  std::string summary;        ///< Lines for standard error.
  bool failed = false;        ///< Some file does not compile.
};

/// With `-i`, also inserts the pragmas. Throws `Failure` and `UsageError`.
SuggestResult suggest(const CommandLine &line);

} // namespace loopweave
