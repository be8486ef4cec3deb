// Looks at the spelling of every pragma that the preprocessor meets, whichever handler gets it.
#pragma once

#include "analysis/pragma/Spelling.h"

#include <clang/Lex/Preprocessor.h>

namespace loopweave {

clang::DiagnosticBuilder reportError(clang::Preprocessor &preprocessor, clang::SourceLocation location,
                                     llvm::StringRef message);

/// Makes each misspelled pragma of ours an error, and sets `seen` when it meets one.
void refuseMisspelledPragmas(clang::Preprocessor &preprocessor, bool &seen);

/// Makes each pragma of ours an error with this message.
void refusePragmas(clang::Preprocessor &preprocessor, const std::string &message);

} // namespace loopweave
