// The Clang-free middle of the pipeline: a Site goes in, and its new text comes out.
#pragma once

#include "analysis/model/Explanation.h"
#include "analysis/model/Options.h"
#include "analysis/model/Region.h"

namespace loopweave {

/// Holds no isl object, so it can leave the thread that made it.
struct Rewrite {
  Edit replacement;
  std::vector<Allocation> moved; ///< Declarations and releases that now stand in the fallback.
  std::string presumedFile;
  std::vector<Explanation> explanations; ///< One for each region, if asked for.
  std::set<std::string> preludes = {};   ///< What the replacement needs at the top of its file.
  std::vector<Edit> fusions = {};        ///< In the functions that it calls, which are in the same file.
  Location pragma = {};
  std::vector<Diagnostic> warnings = {};

  std::string quoted = {}; ///< The replacement's text with the marks of analysis/model/Quotes.h.
  bool isInTemplate = false;
  bool isUnasked = false;     ///< No pragma asks for it, so it may be left out.
  bool isSpentPragma = false; ///< As in `Site`.
  /// Set if the site asks for nothing but `auto`: text that leaves the loops as they are.
  std::optional<std::string> unchanged = {};

  /// Its edits go to the same file under another name.
  void renameFile(const std::string &name);
};

/// Schedules, judges and prints a site. Throws `Refusal`, and nothing else.
Rewrite rewriteSite(const Site &site, const Options &options, bool explain);

/// The text of `file` with those of the rewrites applied that lie in it. Keeps its byte order mark and line ends.
std::string applyRewrites(const std::string &file, std::string_view text, const std::vector<Rewrite> &rewrites);

} // namespace loopweave
