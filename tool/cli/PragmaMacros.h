// The macros that make our pragmas, as far as the text of their definitions shows.
#pragma once

#include "tool/RawTokens.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

namespace loopweave {

/// For the text after `#pragma`. A branch that was not taken may be for a compiler that has an `inline(function)` of
/// its own.
bool isOurPragma(std::string_view text);

class PragmaMacros {
public:
  /// Takes in each definition, whatever `#if` it stands under. The text has to outlive this object.
  void addDefinitions(const std::string &text);

  enum class Makes : std::uint8_t { Nothing, Perhaps, Surely };
  /// Whether the first token starts a pragma of ours. That depends on the build if its macro has several definitions.
  Makes makesPragma(llvm::ArrayRef<RawToken> tokens, int depth = 0) const;

private:
  bool passesOnText(llvm::StringRef name, int depth) const;

  llvm::StringMap<std::vector<std::vector<RawToken>>> definitions; ///< The tokens after the name.
};

} // namespace loopweave
