#include "tool/lsp/Document.h"

#include "tool/Scan.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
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
      result = analyzeUnguarded(contents, options, others);
    } catch (const std::exception &error) {
      result = failure(error.what());
    }
  });
  return result;
}

Report Document::analyzeUnguarded(const std::string &contents, const Options &options,
                                  const std::map<std::string, std::string> &others) {
  const Command &current = command.value();
  Unit unit = unitOf(current);
  const Request request{options, /*explain=*/true};
  if (!unit.invocation) return analyze(unit, request);
  clang::CompilerInvocation &invocation = *unit.invocation;
  parseOpenMP(invocation);

  clang::PreprocessorOptions &preprocessor = invocation.getPreprocessorOpts();
  preprocessor.RetainRemappedFileBuffers = true;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  for (const auto &[name, unsaved] : others)
    preprocessor.addRemappedFile(name, buffers.emplace_back(llvm::MemoryBuffer::getMemBuffer(unsaved, name)).get());

  const std::string name = invocation.getFrontendOpts().Inputs.front().getFile().str();
  const auto main = llvm::MemoryBuffer::getMemBuffer(contents, name);
  const clang::PreambleBounds bounds = clang::ComputePreambleBounds(invocation.getLangOpts(), *main, 0);
  if (preamble &&
      (preambleArguments != current.CommandLine || !preamble->CanReuse(invocation, *main, bounds, *unit.fileSystem)))
    preamble.reset();
  if (!preamble && bounds.Size > 0 && !hasPragma(contents.substr(0, bounds.Size))) {
    clang::PreambleCallbacks callbacks;
    auto silent = clang::CompilerInstance::createDiagnostics(*unit.fileSystem, invocation.getDiagnosticOpts(),
                                                             new clang::IgnoringDiagConsumer);
    auto built = clang::PrecompiledPreamble::Build(invocation, main.get(), bounds, silent, unit.fileSystem,
                                                   std::make_shared<clang::PCHContainerOperations>(),
                                                   /*StoreInMemory=*/true, "", callbacks);
    if (built && !silent->hasErrorOccurred()) preamble = std::move(*built);
    preambleArguments = current.CommandLine;
  }
  if (preamble)
    preamble->AddImplicitPreamble(invocation, unit.fileSystem, main.get());
  else
    preprocessor.addRemappedFile(name, main.get());
  return analyze(unit, request);
}

} // namespace loopweave
