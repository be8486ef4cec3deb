// Loops that have no pragma, and that `#pragma weave auto` could stand before.
#pragma once

#include "analysis/model/Region.h"

#include <functional>

namespace loopweave {

struct Opening {
  Edit range; ///< The statements that would be replaced.
  unsigned endLine = 0;
  Location anchor; ///< Where the pragma would stand.
  std::string function;
  int depth = 0;    ///< Of its deepest nest.
  double times = 1; ///< A guess at how often it runs in one call of the function.
};

/// By caller and callee, a guess at how often one call of the first calls the second.
using CallCounts = std::map<std::pair<std::string, std::string>, double>;

/// What `auto` has made of an opening.
struct Outcome {
  bool isScheduled = false;
  std::optional<Diagnostic> obstacle = {}; ///< Not set if there is just nothing to gain.
};

/// The search starts at the largest regions of each function, and goes inside those that get no schedule.
struct OpeningSearch {
  /// Sees the body of each function first. The names tell its instantiations.
  std::function<bool(const Edit &body, const std::string &names)> wants;
  /// No other site has any of this text.
  std::function<bool(const Edit &range)> isFree;
  /// Throws `Refusal`.
  std::function<Outcome(const Opening &, const Site &)> schedule;
  /// If set, gets the openings that have an obstacle, and nothing scheduled inside.
  std::function<void(const Opening &, const Diagnostic &)> blocked = {};
  /// If set, gets the calls in the functions that are wanted.
  std::function<void(CallCounts)> calls = {};
  bool takesShortLoops = false;
};

class SiteDescriber;

void searchOpenings(SiteDescriber &describer, const OpeningSearch &search);

} // namespace loopweave
