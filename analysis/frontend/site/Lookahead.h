// Reads on from a pragma, to see what it stands before.
#pragma once

#include "analysis/frontend/syntax/SourceText.h"

#include <clang/Lex/Token.h>

namespace clang {
class Preprocessor;
} // namespace clang

namespace loopweave::sites {

/// The tokens have been taken from the preprocessor, and have to go back.
struct Lookahead {
  enum class Subject : std::uint8_t {
    None,
    Statement,
    Body, ///< Of a function, which takes no attribute of a statement. `tokens` end in its brace.
  } subject = Subject::None;
  std::vector<clang::Token> pragmas; ///< Those of others, which come first.
  std::vector<clang::Token> tokens;
};

Lookahead readAhead(clang::Preprocessor &preprocessor, SourceSpan pragma);

/// The floating-point pragmas that have to open a block, and the token after them.
std::vector<clang::Token> readOpeningPragmas(clang::Preprocessor &preprocessor);

} // namespace loopweave::sites
