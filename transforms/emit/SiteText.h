// Puts the guard, the new loops and the original ones together.
#pragma once

#include "analysis/model/Options.h"
#include "transforms/emit/Guard.h"

namespace loopweave {

/// One region, printed.
struct PrintedRegion {
  const Region *region = nullptr;
  std::string summary; ///< Its directives.
  Location location;
  std::vector<Definition> parameters;
  Guard guard;
  Code loops;
  std::vector<int> unusedVariables; ///< The new loops never touch their memory.
};

struct SiteText {
  std::string text;
  std::vector<Allocation> moved;
};

SiteText assemble(const Site &site, const std::vector<PrintedRegion> &regions, const Options &options,
                  std::set<std::string> &taken);

/// The declarations of the preamble and the parameters, which are added to `expressions`.
std::vector<Definition> declareParameters(const Region &region, Expressions &expressions);

/// Gives the counters that were declared outside their loops the values that the original leaves in them.
Code assignFinalValues(const Region &region, const Expressions &expressions, const isl::set &known);

/// Writes a string literal to standard error, without a header.
Code writeError(const std::string &message, const Target &target, std::set<std::string> &taken);

} // namespace loopweave
