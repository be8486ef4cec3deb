// The tokens of a text that no preprocessor has seen.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace loopweave {

struct RawToken {
  llvm::StringRef text;
  unsigned offset = 0;
  bool startsLine = false;

  unsigned end() const { return offset + static_cast<unsigned>(text.size()); }
};

std::vector<RawToken> tokensOf(const std::string &text);

/// The tokens of each line, with its continuations.
std::vector<std::vector<RawToken>> linesOf(const std::string &text);

/// The `include` of `#include`. Empty for a line of code.
llvm::StringRef directiveOf(const std::vector<RawToken> &line);

/// `file` holds `text`.
Location locationIn(const std::string &file, llvm::StringRef text, unsigned offset);

} // namespace loopweave
