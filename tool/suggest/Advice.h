// What `suggest` has to say of a project.
#pragma once

#include "tool/Discoveries.h"

namespace loopweave {

/// Of one region, in one run of the user's program.
struct Measurement {
  double calls = 0;
  double original = 0, scheduled = 0; ///< Seconds, if all calls went that way.
  double share = 0;                   ///< Of the whole program's time with the original loops.
  double passes = 0, failures = 0;    ///< Of the guard, in the calls that asked it. In the rest the work was too small.
  std::string failure = {};           ///< Why it failed, in one of them.

  double gain() const { return scheduled > 0 ? original / scheduled : 1; }
  double saved() const { return original - scheduled; }
};

struct Proposition : Suggestion {
  std::optional<Measurement> measured = {};
};

struct Advice {
  std::vector<Proposition> suggestions; ///< Best first.
  std::vector<Proposition> dropped;     ///< Those that ran, and did not gain.
  std::vector<Proposition> blocked;     ///< Likely to matter most first.
  std::size_t files = 0, unparsed = 0;
  std::size_t idle = 0;          ///< Suggestions that are left out since they did not run.
  std::optional<double> seconds; ///< Of the program that was measured, with the original loops.
  bool lacksOpenMP = false;      ///< The flags of some file with a suggestion do.
};

/// The greatest first, and equal ones by their places.
template <class Worth> void rankBy(std::vector<Proposition> &all, Worth worth) {
  std::ranges::sort(all, {}, [&](const Proposition &each) {
    return std::tuple(-worth(each), std::string_view(each.opening.anchor.file), each.opening.anchor.offset);
  });
}

inline constexpr const char *SuggestedPragma = "#pragma weave auto";

/// Inserts that pragma into the text of the suggestion's file.
Edit insertionFor(const Suggestion &suggestion, std::string_view text);

} // namespace loopweave
