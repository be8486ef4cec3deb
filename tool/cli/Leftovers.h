// Pragmas that a rewrite leaves behind, because they stand in a branch of `#if` that was not taken, or come from a
// macro or a header that only such a branch uses. A compiler would ignore them, so kept output has an error in the
// place of each.
#pragma once

#include "tool/Project.h"
#include "tool/cli/PragmaMacros.h"

#include <deque>

namespace loopweave {

class Leftovers {
public:
  explicit Leftovers(const Project &project);

  /// The rewritten `text` of the file at `path`, with those errors. Every line keeps its number. Warns of each macro
  /// that makes a pragma only in some builds.
  std::string replace(const std::string &path, std::string text) const;
  /// For a header that stays as it is.
  void warnOfEach(const std::string &path, const std::string &text) const;

private:
  std::vector<Edit> editsFor(const std::string &path, const std::string &text) const;

  const Project &project;
  std::deque<std::string> texts; ///< Those that `macros` refers to.
  PragmaMacros macros;
};

} // namespace loopweave
