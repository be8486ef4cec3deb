#include "tool/OutputCheck.h"

#include "analysis/frontend/output/Comparison.h"
#include "tool/Sources.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <numeric>

namespace loopweave {
namespace {

/// A rewritten file, with the places of its sites and copies.
struct MarkedFile {
  std::string text;
  std::vector<QuotedRange> ranges;
  std::vector<std::pair<std::size_t, std::size_t>> sites; ///< Where each starts, and the index of its rewrite.
};

/// An editor's parse skips the start of the main file, so our own declarations have to follow that.
std::string keepingPreamble(const std::string &rewritten, const std::string &original, std::size_t preamble) {
  const std::string start = original.substr(0, preamble);
  const std::size_t lineMark = rewritten.find("#line 1 \""), at = rewritten.find('\n', lineMark) + 1;
  if (preamble == 0 || lineMark == std::string::npos) return rewritten;
  const std::size_t mark = original.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  return start + "\n" + rewritten.substr(mark, lineMark - mark) + "#line " +
         std::to_string(std::ranges::count(start, '\n') + 1) + "\n" + rewritten.substr(at + preamble - mark);
}

MarkedFile marked(const SourceFile &file, std::size_t preamble) {
  std::vector<Rewrite> rewrites = file.rewrites;
  for (Rewrite &rewrite : rewrites) rewrite.replacement.text = quoted(WholeSite, rewrite.quoted);
  MarkedFile result;
  result.text = withoutQuotes(keepingPreamble(applyRewrites(file.name, file.text, rewrites), file.text, preamble),
                              &result.ranges);
  std::vector<std::size_t> order(rewrites.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return rewrites[index].replacement.begin.offset; });
  for (const QuotedRange &range : result.ranges)
    if (range.parent < 0) result.sites.emplace_back(range.begin, order.at(result.sites.size()));
  return result;
}

class Check : public clang::ASTFrontendAction, public clang::DiagnosticConsumer {
public:
  Check(clang::CompilerInstance &original, const output::Quotations &quotations, const std::vector<SourceFile> &files)
      : original(original), quotations(quotations), files(files) {
    for (std::size_t index = 0; index < files.size(); index++)
      if (!files[index].rewrites.empty())
        texts[index] =
            marked(files[index], index == 0 ? original.getPreprocessorOpts().PrecompiledPreambleBytes.first : 0);
  }

  std::vector<OutputFault> run() {
    clang::CompilerInstance compiler(invocation());
    compiler.setVerboseOutputStream(llvm::nulls());
    compiler.setVirtualFileSystem(original.getVirtualFileSystemPtr());
    compiler.createDiagnostics(this, /*ShouldOwnClient=*/false);
    compiler.getDiagnostics().setIgnoreAllWarnings(true);
    compiler.getDiagnostics().setErrorLimit(0);
    compiler.ExecuteAction(*this);
    settle();
    return faults;
  }

private:
  std::shared_ptr<clang::CompilerInvocation> invocation() {
    auto copy = std::make_shared<clang::CompilerInvocation>(original.getInvocation());
    clang::FrontendOptions &frontend = copy->getFrontendOpts();
    frontend.ProgramAction = clang::frontend::ParseSyntaxOnly;
    frontend.AddPluginActions.clear();
    frontend.SkipFunctionBodies = true;
    copy->getDependencyOutputOpts() = {};
    clang::DiagnosticOptions &diagnostics = copy->getDiagnosticOpts();
    diagnostics.DiagnosticLogFile.clear();
    diagnostics.DiagnosticSerializationFile.clear();

    // The first parse has the text of the user's files, also of those that are not saved or came from a pipe.
    clang::PreprocessorOptions &preprocessor = copy->getPreprocessorOpts();
    const auto remapped = std::exchange(preprocessor.RemappedFileBuffers, {});
    preprocessor.RetainRemappedFileBuffers = true;
    const auto remap = [&](const std::string &name, llvm::StringRef text) {
      preprocessor.addRemappedFile(name, buffers.emplace_back(llvm::MemoryBuffer::getMemBuffer(text, name)).get());
    };
    for (const auto &[name, buffer] : remapped) remap(name, buffer->getBuffer());
    if (frontend.Inputs.front().getFile() == "-") {
      frontend.Inputs.front() = clang::FrontendInputFile(files.front().name, frontend.Inputs.front().getKind());
      remap(files.front().name, files.front().text);
    }
    for (const auto &[index, file] : texts)
      remap(index == 0 ? frontend.Inputs.front().getFile().str() : files[index].path, file.text);
    return copy;
  }

  /// The libraries' bodies compiled before. One that instantiates a template of the user's is still needed.
  class Skipper : public clang::ASTConsumer {
  public:
    explicit Skipper(const clang::SourceManager &sources, bool skips) : sources(sources), skips(skips) {}
    bool shouldSkipFunctionBody(clang::Decl *function) override {
      return skips && sources.isInSystemHeader(function->getLocation());
    }

  private:
    const clang::SourceManager &sources;
    const bool skips;
  };

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler, llvm::StringRef) override {
    const bool needsLibraries = llvm::any_of(
        files, [](const SourceFile &file) { return llvm::any_of(file.rewrites, std::mem_fn(&Rewrite::isInTemplate)); });
    return std::make_unique<Skipper>(compiler.getSourceManager(), !needsLibraries);
  }

  std::optional<std::size_t> indexOf(const clang::SourceManager &sources, clang::FileID file) const {
    const char *start = file.isValid() ? sources.getBufferData(file).data() : nullptr;
    for (const auto &[index, each] : texts)
      if (each.text.data() == start) return index;
    return std::nullopt;
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    clang::CompilerInstance &compiler = getCompilerInstance();
    if (!compiler.hasASTContext()) return;
    const clang::SourceManager &sources = compiler.getSourceManager();
    settle();
    std::map<clang::FileID, std::vector<QuotedRange>> ranges;
    for (unsigned entry = 1; entry < sources.local_sloc_entry_size(); entry++) {
      const clang::SrcMgr::SLocEntry &place = sources.getLocalSLocEntry(entry);
      const clang::FileID file = place.isFile()
                                     ? sources.getFileID(clang::SourceLocation::getFromRawEncoding(place.getOffset()))
                                     : clang::FileID();
      if (const auto index = indexOf(sources, file)) ranges[file] = texts.at(*index).ranges;
    }
    for (const output::ChangedMeaning &changed : findChangedMeanings(quotations, compiler.getASTContext(), ranges))
      blame(indexOf(sources, changed.file).value(), changed.offset,
            "the new loops need a copy of code that would mean something else in them", {changed.note});
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &info) override {
    if (level != clang::DiagnosticsEngine::Note) {
      settle();
      if (level < clang::DiagnosticsEngine::Error) return;
      llvm::SmallString<256> text;
      info.FormatDiagnostic(text);
      pending = "the new loops would not compile: " + text.str().str();
    }
    // An error in a template says in a note what instantiated it.
    if (!pending || !info.hasSourceManager() || info.getLocation().isInvalid()) return;
    const clang::SourceManager &sources = info.getSourceManager();
    const auto [file, offset] = sources.getDecomposedExpansionLoc(info.getLocation());
    const auto index = indexOf(sources, file);
    if (!index) return;
    lastPlace = {*index, offset};
    const auto holds = [&](const QuotedRange &range) { return range.begin <= offset && offset < range.end; };
    if (llvm::any_of(texts.at(*index).ranges, holds)) settle();
  }

  /// Blames the error at hand on the site that it is in, or else the one before it.
  void settle() {
    const auto [index, offset] =
        std::exchange(lastPlace, std::nullopt).value_or(std::pair(texts.begin()->first, std::size_t{0}));
    if (const auto message = std::exchange(pending, std::nullopt)) blame(index, offset, *message, {});
  }

  void blame(std::size_t index, std::size_t offset, const std::string &message, std::vector<Note> notes) {
    const auto &sites = texts.at(index).sites;
    std::size_t rewrite = sites.front().second;
    for (const auto &[start, number] : sites)
      if (start <= offset) rewrite = number;
    if (llvm::none_of(faults,
                      [&](const OutputFault &fault) { return fault.file == index && fault.rewrite == rewrite; }))
      faults.push_back({index, rewrite, {files[index].rewrites[rewrite].pragma, message, std::move(notes)}});
  }

  clang::CompilerInstance &original;
  const output::Quotations &quotations;
  const std::vector<SourceFile> &files;
  std::map<std::size_t, MarkedFile> texts; ///< By the index of the file.
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  std::optional<std::string> pending; ///< An error that has not been blamed yet.
  std::optional<std::pair<std::size_t, std::size_t>> lastPlace;
  std::vector<OutputFault> faults;
};

} // namespace

std::vector<OutputFault> checkOutput(clang::CompilerInstance &compiler, const output::Quotations &quotations,
                                     const std::vector<SourceFile> &files) {
  if (llvm::all_of(files, [](const SourceFile &file) { return file.rewrites.empty(); })) return {};
  return Check(compiler, quotations, files).run();
}

} // namespace loopweave
