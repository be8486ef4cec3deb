// The pragmas of one file as text that can be varied.
#pragma once

#include "tool/Pipeline.h"

#include <map>

namespace loopweave {

/// A directive, or an `as(...)`.
struct DirectiveCall {
  std::string name;
  std::vector<std::string> arguments = {};
  bool operator==(const DirectiveCall &) const = default;

  std::string spelling() const;
};

/// `split(y, 64) parallel(yo)` as calls. Skips a leading `#pragma weave`.
std::vector<DirectiveCall> parseCalls(std::string_view text);

struct CandidateLine {
  unsigned offset = 0, length = 0; ///< What it replaces in the source, line end included. No length if it is new.
  std::string indent;
  std::vector<DirectiveCall> calls; ///< With none, the line goes away.
  bool operator==(const CandidateLine &) const = default;

  /// A long one is continued over several lines.
  std::string spelling(const std::string &lineEnd = "\n") const;
};

/// In source order.
using Candidate = std::vector<CandidateLine>;

Candidate merged(Candidate some, const Candidate &others);

/// What an analysis has shown of one site.
struct SiteSummary {
  std::vector<Directive> directives; ///< Of all instantiations.
  std::vector<Explanation> explanations;
  std::vector<std::string> inputs, temporaries, results; ///< Arrays.
  size_t statements = 0;
  size_t allocations = 0; ///< Those that have moved into the fallback.
};

/// The `#pragma` lines of the site, as written.
Candidate writtenPragmas(const std::string &text, const SiteSummary &survey);

/// The same schedule with nothing left open: `auto` and omitted arguments are spelled out, and sizes are numbers.
Candidate spelledOut(const std::string &text, const SiteSummary &survey);

/// The same for each schedule that the cost model ranks next to the one that `auto` took.
std::vector<Candidate> runnersUp(const std::string &text, const SiteSummary &survey);

/// The source with these pragmas. A line that says what it said keeps its text.
std::string withPragmas(const std::string &text, const Candidate &candidate);

} // namespace loopweave
