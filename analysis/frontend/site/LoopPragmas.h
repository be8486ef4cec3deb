// Pragmas for the next loop that Clang leaves out of the AST, such as `GCC ivdep`. They have to stay with their loop.
#pragma once

#include "analysis/frontend/syntax/SourceText.h"

namespace loopweave::sites {

bool isUnparsedLoopPragma(const PreprocessorLine &line);

/// The start of the `_Pragma`, or of the macro that makes one, if such a pragma is the last token before this place.
std::optional<clang::SourceLocation> loopPragmaOperatorBefore(const clang::ASTContext &context,
                                                              clang::SourceLocation place);

} // namespace loopweave::sites
