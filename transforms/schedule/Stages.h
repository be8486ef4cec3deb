// Finds stages and variables by the names that directives give them.
#pragma once

#include "analysis/model/Schedule.h"

namespace loopweave {

struct Stage {
  int first = 0, last = 0; ///< Its statements.
  int depth = 0;           ///< Source loops around it.
  Location location;
  std::vector<std::string> names;

  std::vector<int> statements() const { return interval(first, last); }
};

/// The nests among statements `[first, last)` that start inside `depth` loops.
std::vector<Stage> nestsAt(const Region &region, int first, int last, int depth);
/// The outermost nests under a pragma that stand side by side; if none do, the one nest.
std::vector<Stage> stagesUnder(const Region &region, const Pragma &pragma);

/// The stages of that name under the pragma, or else around it; `othersFirst` turns that order round. Never empty.
std::vector<Stage> stagesNamed(const Region &region, const Pragma &pragma, const std::string &name,
                               const Location &location, bool othersFirst = false);
bool namesStage(const Region &region, const Pragma &pragma, const std::string &name);
/// Refuses, with a list, if there are several.
Stage theStage(const std::vector<Stage> &stages, const std::string &name, const Location &location);

/// `out.i` is the loop `i` of the stage `out`; `i` has no stage.
struct LoopName {
  std::string stage, loop;
};
LoopName parseLoopName(const Argument &argument);

/// The variables of that name that the region uses. Never empty.
std::vector<int> variablesNamed(const Region &region, const Argument &argument);

} // namespace loopweave
