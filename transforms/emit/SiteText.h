// Puts the guard, the new loops and the original ones together.
#pragma once

#include "analysis/model/Options.h"
#include "transforms/emit/Guard.h"
#include "transforms/emit/Team.h"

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
  std::vector<Diagnostic> warnings = {};
  std::optional<std::string> throwing = {}; ///< Tests for the sizes at which the original throws.
  std::optional<Team> team = {};
};

struct SiteText {
  std::string text;
  std::vector<Allocation> moved;
  std::set<std::string> names;
};

SiteText assemble(const Site &site, std::vector<PrintedRegion> regions, const Options &options,
                  std::set<std::string> &taken);

/// The declarations of the preamble and the parameters, which are added to `expressions`.
std::vector<Definition> declareParameters(const Region &region, Expressions &expressions);

/// Gives the counters that were declared outside their loops the values that the original leaves in them.
/// With `swaps`, also makes the swaps that the new loops have put off.
Code assignFinalValues(const Region &region, const Expressions &expressions, const isl::set &known, bool swaps);

/// What stays in the place of an allocation that has moved: the attempt at a size for which it fails.
std::string attemptAbsurd(const Allocation &allocation);

} // namespace loopweave
