// The user's own OpenMP loops, as far as `check --openmp` needs them.
#pragma once

#include "analysis/model/Region.h"

#include <functional>

namespace loopweave {

struct ParallelLoop {
  Location location;
  std::map<std::string, Diagnostic> races = {}; ///< Those on scalars that the syntax shows, by the variable's name.
  /// Its model, with this loop as the first. Set only if any two iterations may run at once, and on the same arrays.
  std::optional<Region> region = {};
  std::set<std::string> unshared = {};      ///< Variables of that model of which each thread has its own.
  std::map<std::string, Note> clauses = {}; ///< What would end a race on a variable. See `missingClause`.
};

class SiteDescriber;

/// Visits each loop that threads share, once for each instantiation, with a fresh isl budget.
void visitParallelLoops(SiteDescriber &describer, const std::function<void(const ParallelLoop &)> &visit);

} // namespace loopweave
