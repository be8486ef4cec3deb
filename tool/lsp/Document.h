// A file that is open in an editor.
#pragma once

#include "tool/Project.h"
#include "tool/Reparser.h"

namespace loopweave {

class Document {
public:
  std::string uri, path, text;
  std::int64_t version = 0;
  bool isStale = true; ///< `report` is not about this text yet.
  Report report;

  /// Analyzes this file as if it held `contents`. `others` has the unsaved text of other files, by path.
  /// Survives a crash of the analysis.
  Report analyzeText(const std::string &contents, const FlagSource &flags, const Request &request,
                     const std::map<std::string, std::string> &others);

  /// Has the next analysis look its compile command up again.
  void forgetCommand() { command.reset(); }

private:
  std::optional<Command> command;
  Reparser reparser;
};

} // namespace loopweave
