// The arguments of `loopweave`.
#pragma once

#include "tool/Project.h"

namespace loopweave {

struct CommandLine {
  enum class Job : std::uint8_t {
    Rewrite,
    Check,
    Explain,
    Launch,
    Lsp,
    Tune,
    Suggest,
    Help,
    Version,
    PrintPlugin
  } job = Job::Rewrite;
  std::vector<std::string> operands; ///< The files, or for `launch` the compiler and its arguments.
  FlagSource flags;
  Options options;
  unsigned jobs = 0;
  std::string output;
  std::string outputFolder;
  bool inPlace = false;
  bool checksRaces = false;
  unsigned top = 0; ///< How many suggestions to keep; 0 for all.
  std::string format = "text";
  std::string run;            ///< The command that `tune` or `suggest` times.
  std::string build;          ///< The command that `tune` runs first, and does not time.
  unsigned budget = 300;      ///< Seconds for `tune`.
  unsigned clientProcess = 0; ///< The editor that `lsp` does not outlive.
};

/// Throws `UsageError`.
CommandLine parseCommandLine(int count, char **arguments);

std::string helpText();

} // namespace loopweave
