// Reads what a compiler prints under `-E`.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <llvm/ADT/StringRef.h>

namespace loopweave {

/// `# 12 "blur.h" 1 3`
struct LineMarker {
  std::string name;
  unsigned line = 0;
  bool isSystem = false;
};

std::optional<LineMarker> lineMarkerOf(llvm::StringRef line);

/// The place of the first of our pragmas, by the line markers. `name` is the file's until the first of those.
std::optional<Location> firstPragmaIn(llvm::StringRef preprocessed, const std::string &name = "");

} // namespace loopweave
