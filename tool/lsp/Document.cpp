#include "tool/lsp/Document.h"

#include <llvm/Support/CrashRecoveryContext.h>

namespace loopweave {
namespace {

Report failure(const std::string &message) { return {.failed = true, .messages = {{{{}, message}}}}; }

} // namespace

Report Document::analyzeText(const std::string &contents, const FlagSource &flags, const Options &options,
                             const std::map<std::string, std::string> &others) {
  Report result = failure("the analysis of this file crashed, which is a bug in Loopweave");
  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext().RunSafely([&] {
    try {
      if (!command) command = findCommands(flags, {path}).front();
      result = reparser.analyzeText(*command, contents, {options, /*explain=*/true}, others);
    } catch (const std::exception &error) {
      result = failure(error.what());
    }
  });
  return result;
}

} // namespace loopweave
