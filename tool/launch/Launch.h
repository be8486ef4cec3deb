// `loopweave launch g++ -c blur.cpp`: has another compiler compile the rewritten text.
#pragma once

#include "analysis/model/Options.h"

#include <string>
#include <vector>

namespace loopweave {

/// Returns the compiler's exit status, or 1 for a refusal. Throws `Failure`.
int launch(const std::vector<std::string> &words, const Options &options);

} // namespace loopweave
