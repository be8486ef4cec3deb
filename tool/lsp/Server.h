// `loopweave lsp`: a language server that runs beside clangd.
#pragma once

#include "tool/Project.h"

namespace loopweave {

/// Serves standard input and output until the client leaves. `clientProcess` is its id, or 0. Returns the exit status.
int serve(const FlagSource &flags, const Options &options, unsigned clientProcess);

} // namespace loopweave
