#include "tool/Reparser.h"

#include "tool/Scan.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace loopweave {

Report Reparser::analyzeText(const Command &command, const std::string &text, const Request &request,
                             const std::map<std::string, std::string> &others) {
  Unit unit = unitOf(command);
  if (!unit.invocation) return analyze(unit, request);
  clang::CompilerInvocation &invocation = *unit.invocation;
  parseOpenMP(invocation);

  clang::PreprocessorOptions &preprocessor = invocation.getPreprocessorOpts();
  preprocessor.RetainRemappedFileBuffers = true;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  for (const auto &[name, unsaved] : others)
    preprocessor.addRemappedFile(name, buffers.emplace_back(llvm::MemoryBuffer::getMemBuffer(unsaved, name)).get());

  const std::string name = invocation.getFrontendOpts().Inputs.front().getFile().str();
  const auto main = llvm::MemoryBuffer::getMemBuffer(text, name);
  const clang::PreambleBounds bounds = clang::ComputePreambleBounds(invocation.getLangOpts(), *main, 0);
  if (preamble &&
      (preambleArguments != command.CommandLine || !preamble->CanReuse(invocation, *main, bounds, *unit.fileSystem)))
    preamble.reset();
  if (!preamble && bounds.Size > 0 && !hasPragma(text.substr(0, bounds.Size))) {
    clang::PreambleCallbacks callbacks;
    auto silent = clang::CompilerInstance::createDiagnostics(*unit.fileSystem, invocation.getDiagnosticOpts(),
                                                             new clang::IgnoringDiagConsumer);
    // Or else each parse instantiates all the templates that the includes use.
    clang::CompilerInvocation eager(invocation);
    eager.getLangOpts().PCHInstantiateTemplates = true;
    auto built = clang::PrecompiledPreamble::Build(eager, main.get(), bounds, silent, unit.fileSystem,
                                                   std::make_shared<clang::PCHContainerOperations>(),
                                                   /*StoreInMemory=*/true, "", callbacks);
    if (built && !silent->hasErrorOccurred()) preamble = std::move(*built);
    preambleArguments = command.CommandLine;
  }
  if (preamble)
    preamble->AddImplicitPreamble(invocation, unit.fileSystem, main.get());
  else
    preprocessor.addRemappedFile(name, main.get());
  return analyze(unit, request);
}

} // namespace loopweave
