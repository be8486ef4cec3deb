// Where rewritten files go.
#pragma once

#include "tool/CommandLine.h"

namespace loopweave {

/// Writes to standard output, `-o`, `-i` or `--out-dir`, as the command line says. Throws `Failure`.
void writeRewritten(const CommandLine &line, const Project &project);

/// Writes to `-o` or standard output, but never over one of the `inputs`. Throws `Failure`.
void writeResult(const CommandLine &line, const std::set<std::string> &inputs, const std::string &text);

} // namespace loopweave
