// Builds and runs the user's program with one text in the place of the file that is being tuned.
#pragma once

#include "tool/CommandLine.h"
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

  /// The command with the flags of our own build, if that is used, so that `auto` chooses for the same machine.
  Command asBuilt(Command command) const;

  /// Empty if a command fails, is interrupted or is still running at `deadline`.
  std::optional<Timing> run(const std::string &text, Clock::time_point deadline);

  static bool wasInterrupted();
  /// Where the stopwatch is to write.
  std::string log() const { return folder / "times"; }
  /// What the last command printed.
  std::string lastOutput() const;

private:
  bool shell(const std::string &command, Clock::time_point deadline) const;
  bool build(const std::string &text, Clock::time_point deadline);
  void touchSource() const;

  std::filesystem::path folder, source, copy, program;
  std::string buildCommand, runCommand;
  /// The commands build the source itself, through the plugin, the launcher or the rewriter.
  bool usesOwnBuild = false;
  bool usesDefaultBuild = false;
  std::optional<std::string> built;
  std::map<std::string, std::filesystem::path> programs; ///< What the default build has made of each text.
};

} // namespace loopweave
