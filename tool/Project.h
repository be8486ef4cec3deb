// Many translation units at once: their commands, their analysis in parallel, and one text for each file they share.
#pragma once

#include "tool/Parse.h"

namespace loopweave {

/// Where compile flags come from: `flags` if given, else `build`, else a database found above each file.
struct FlagSource {
  std::optional<std::vector<std::string>> flags = {};
  std::string build = {};
};

/// No files means every C and C++ file of the database. Throws `Failure` and `UsageError`.
std::vector<Command> findCommands(const FlagSource &source, const std::vector<std::string> &files);

/// They go after those that it has.
void addFlags(Command &command, const std::vector<std::string> &flags);

/// Clang alone takes these for errors in old C. The real compiler will say what it thinks of them.
inline const std::vector<std::string> LenientFlags{"-Wno-implicit-function-declaration", "-Wno-implicit-int",
                                                   "-Wno-int-conversion", "-Wno-incompatible-pointer-types"};

struct Project {
  bool failed = false;
  std::vector<Message> messages; ///< One that has no line names the main file of its unit.
  std::vector<SourceFile> files; ///< The main files and the headers that have a rewrite, each once.
  std::set<std::string> inputs;  ///< The paths of the main files.
  std::set<std::string> read;    ///< Those, and the paths of the user's headers.
  /// For each of those, the includes that no parse has followed and that lead to pragmas. See `Scanner::Summary`.
  std::map<std::string, std::set<std::string>> untakenIncludes;
  int parsed = 0;
  std::string printed; ///< The messages as Clang prints them.
  decltype(Discoveries::parallelLoops) parallelLoops;
};

struct Pace {
  unsigned jobs = 0;               ///< 0 for one on each core.
  bool skipWithoutPragmas = false; ///< Do not even parse a unit that has none.
  bool quiet = false;              ///< Do not print diagnostics or progress.
};

/// Runs `work` on the number of each command, on a pool of threads, and shows how far it is on a terminal.
void forEachCommand(const std::vector<Command> &commands, const Pace &pace,
                    const std::function<void(std::size_t)> &work);

/// Prints diagnostics in the order of the commands.
Project analyzeProject(const std::vector<Command> &commands, const std::map<std::string, std::string> &unsaved,
                       const Request &request, const Pace &pace);

} // namespace loopweave
