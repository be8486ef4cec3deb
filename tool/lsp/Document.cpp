#include "tool/lsp/Document.h"

#include "tool/Recovery.h"

namespace loopweave {
namespace {

Report failure(const std::string &message) { return {.failed = true, .messages = {{{{}, message}}}}; }

} // namespace

Report Document::analyzeText(const std::string &contents, const FlagSource &flags, const Request &request,
                             const std::map<std::string, std::string> &others) {
  Report result = failure("the analysis of this file crashed, which is a bug in Loopweave");
  survives([&] {
    try {
      if (!command) command = findCommands(flags, {path}).front();
      result = reparser.analyzeText(*command, contents, request, others);
    } catch (const std::exception &error) {
      result = failure(error.what());
    }
  });
  return result;
}

} // namespace loopweave
