// Turns a set of pragmas into text that can be built and timed.
#pragma once

#include "tool/Reparser.h"
#include "tool/tune/Candidate.h"

namespace loopweave {

struct Trial {
  Candidate pragmas;                ///< Of the whole file.
  std::vector<SiteSummary> surveys; ///< One for each site.
  std::string text;                 ///< Rewritten, with the stopwatch.
  double seconds = 0;
  bool isVerified = false;

  /// The same for two schedules that come to the same code.
  std::string code() const;
  /// Whether the stopwatch sees all the work that it sees in `other`. A schedule that involves fewer stages leaves the
  /// rest outside its region, and one that does not shrink a temporary leaves its allocation there.
  bool covers(const Trial &other) const;
};

class Workshop {
public:
  Workshop(Command command, const Options &options, std::string source, std::string log)
      : command(std::move(command)), options(options), source(std::move(source)), log(std::move(log)) {}

  /// The file as it stands. Prints its diagnostics. Empty if it is refused.
  std::optional<Trial> prepareOriginal();
  /// Empty if the schedule is refused.
  std::optional<Trial> prepare(const Candidate &pragmas);
  /// The rewritten text under `--verify`. Empty if that is refused.
  std::optional<std::string> verifying(const Candidate &pragmas);

private:
  using Analyze = std::function<std::optional<SourceFile>(const Request &)>;
  std::optional<Trial> prepareWith(const Analyze &analyze) const;
  std::optional<SourceFile> rewrite(const Candidate &pragmas, const Request &request);

  Command command;
  Options options;
  std::string source, log;
  Reparser reparser;
};

} // namespace loopweave
