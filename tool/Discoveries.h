// What the pipeline finds in code that has none of our pragmas. Places are physical ones, under real paths.
#pragma once

#include "analysis/frontend/Openings.h"
#include "analysis/model/Explanation.h"

namespace loopweave {

struct Suggestion {
  Opening opening;
  /// The lines that `auto` would choose. If there are none, `obstacle` says why.
  Explanation::Alternative schedule = {};
  Explanation::Forecast forecast = {};
  std::optional<Diagnostic> obstacle = {};

  /// What a program that is built with `--measure` calls it.
  std::string place() const { return opening.range.begin.file + ":" + std::to_string(opening.range.begin.offset); }
};

/// Ordered so that the greater one stands where instantiations or units differ.
enum class LoopSafety : std::uint8_t { NoConflict, Undecided, Races };

struct Discoveries {
  std::vector<Suggestion> suggestions = {};
  CallCounts calls = {};
  std::map<std::pair<std::string, unsigned>, LoopSafety> parallelLoops = {}; ///< By file and offset.
  bool hasOpenMP = false;                                                    ///< The flags turn it on.
};

} // namespace loopweave
