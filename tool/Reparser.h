// Analyzes one file again and again as its text changes. The includes at its top are parsed once and kept.
#pragma once

#include "tool/Parse.h"

#include <clang/Frontend/PrecompiledPreamble.h>

namespace loopweave {

class Reparser {
public:
  /// `others` has the unsaved text of other files, by path. Pragmas in the kept includes are not seen.
  Report analyzeText(const Command &command, const std::string &text, const Request &request,
                     const std::map<std::string, std::string> &others = {});

private:
  std::vector<std::string> preambleArguments;
  std::optional<clang::PrecompiledPreamble> preamble;
};

} // namespace loopweave
