// The passes over the loop IR. Each is a function from IR to IR in a file of its name, and Passes.cpp lists them.
#pragma once

#include "analysis/model/Options.h"
#include "analysis/model/Region.h"
#include "transforms/ir/Code.h"

namespace loopweave::passes {

struct PassInput {
  const Region &region;
  const Options &options;
  std::set<std::string> &taken;   ///< What a new name must avoid, beside the names in the code around it.
  std::vector<Directive> &served; ///< Gets those of the loops' hints that a pass has carried out.
  std::vector<Diagnostic> &warnings;
  std::function<bool(int, int)> areKeptApart; ///< The guard lets no call through in which these two variables overlap.
};

/// Runs each pass in turn, and shows `observe` its name and its result.
ir::Code runPasses(ir::Code code, const PassInput &input,
                   const std::function<void(const std::string &, const ir::Code &)> &observe = {});

} // namespace loopweave::passes
