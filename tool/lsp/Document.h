// A file that is open in an editor.
#pragma once

#include "tool/Project.h"

#include <clang/Frontend/PrecompiledPreamble.h>

namespace loopweave {

class Document {
public:
  std::string uri, path, text;
  std::int64_t version = 0;
  bool isStale = true; ///< `report` is not about this text yet.
  Report report;

  /// Analyzes this file as if it held `contents`. `others` has the unsaved text of other files, by path. The includes
  /// at its top are parsed once and kept. Survives a crash of the analysis.
  Report analyzeText(const std::string &contents, const FlagSource &flags, const Options &options,
                     const std::map<std::string, std::string> &others);

  /// Has the next analysis look its compile command up again.
  void forgetCommand() { command.reset(); }

private:
  Report analyzeUnguarded(const std::string &contents, const Options &options,
                          const std::map<std::string, std::string> &others);

  std::optional<Command> command;
  std::vector<std::string> preambleArguments;
  std::optional<clang::PrecompiledPreamble> preamble;
};

} // namespace loopweave
