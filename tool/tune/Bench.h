// Builds and runs the user's program with one text in the place of the file that is being tuned.
#pragma once

#include "tool/cli/CommandLine.h"
#include "tool/tune/Stopwatch.h"

#include <chrono>
#include <filesystem>

namespace loopweave {

using Clock = std::chrono::steady_clock;

class Bench {
public:
  /// From now on an interrupt only stops the command that is running. Throws `Failure`.
  Bench(const CommandLine &line, const Command &command);
  ~Bench();
  Bench(const Bench &) = delete;
  Bench &operator=(const Bench &) = delete;

  /// Empty if a command fails, is interrupted or is still running at `deadline`.
  std::optional<Timing> run(const std::string &text, Clock::time_point deadline);

  static bool wasInterrupted();
  /// Where the stopwatch is to write.
  std::string log() const { return folder / "times"; }
  /// What the last command printed.
  std::string lastOutput() const;

private:
  bool shell(const std::string &command, Clock::time_point deadline) const;
  void touchSource() const;

  std::filesystem::path folder, source, copy;
  std::string buildCommand, runCommand;
  bool usesOwnBuild =
      false; ///< The commands build the source itself, through the plugin, the launcher or the rewriter.
  std::optional<std::string> built;
};

} // namespace loopweave
