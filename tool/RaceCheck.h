// `check --openmp`: the races that are certain in the user's own OpenMP loops.
#pragma once

#include "tool/Pipeline.h"

namespace loopweave {

/// How the message about each starts.
inline constexpr std::string_view RaceHeading = "data race: ";

/// Returns the races, and notes in `found` what has come of each loop.
std::vector<Diagnostic> checkRaces(Frontend &frontend, clang::Sema &sema, Discoveries &found);

} // namespace loopweave
