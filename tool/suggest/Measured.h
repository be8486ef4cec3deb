// `suggest --run`: times the regions in a program that was built with `--measure`.
#pragma once

#include "tool/suggest/Advice.h"

namespace loopweave {

struct MeasuredRun {
  std::map<std::string, Measurement> regions; ///< By `Suggestion::place`.
  double seconds = 0;                         ///< Of the whole program, with the original loops.
};

/// Runs the shell command once, and again if a region that matters has had too few turns. Throws `Failure`.
MeasuredRun measure(const std::string &command);

/// Ranks by the seconds saved, and drops what did not gain.
void rankByMeasurement(Advice &advice, const MeasuredRun &run);

} // namespace loopweave
