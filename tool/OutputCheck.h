// Parses the rewritten files once, as the compiler will. They have to compile, and copied text has to mean what it did.
#pragma once

#include "tool/Pipeline.h"

namespace loopweave {

/// Why one rewrite cannot be used.
struct OutputFault {
  std::size_t file = 0, rewrite = 0;
  Diagnostic diagnostic;
};

/// `compiler` has parsed the original files. At most one fault is found for each rewrite.
std::vector<OutputFault> checkOutput(clang::CompilerInstance &compiler, const output::Quotations &quotations,
                                     const std::vector<SourceFile> &files);

} // namespace loopweave
