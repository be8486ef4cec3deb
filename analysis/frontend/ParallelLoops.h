// The user's own OpenMP loops, as far as `check --openmp` needs them.
#pragma once

#include "analysis/model/Region.h"

#include <functional>

namespace loopweave {

struct ParallelLoop {
  Location location;
  bool isLoop = true;                           ///< Other constructs come only if they have races.
  std::map<std::string, Diagnostic> races = {}; ///< Those that a simulated run shows, by the variable's name.
  std::set<std::string> scalars = {};           ///< The names among them that are of shared scalars.
  /// Its model, with this loop as the first. Set only if any two iterations may run at once, and on the same arrays.
  std::optional<Region> region = {};
  bool mayBeShort = false;                  ///< The program sets a size that the model takes for large.
  std::set<std::string> unshared = {};      ///< Variables of that model of which each thread has its own.
  std::map<std::string, Note> clauses = {}; ///< What would end a race on an array. See `missingClause`.
};

class SiteDescriber;

/// Visits each loop that threads or lanes share, once for each instantiation, with a fresh isl budget.
void visitParallelLoops(SiteDescriber &describer, const std::function<void(const ParallelLoop &)> &visit);

} // namespace loopweave
