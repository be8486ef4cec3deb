#include "tool/Pipeline.h"

#include "tool/Files.h"
#include "tool/RaceCheck.h"
#include "tool/Sources.h"
#include "tool/Unasked.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>
#include <future>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/thread.h>

namespace loopweave {
namespace {

void say(clang::Sema &sema, clang::DiagnosticIDs::Level level, const Location &location, const std::string &message,
         const std::optional<Edit> &fix) {
  clang::DiagnosticsEngine &engine = sema.getDiagnostics();
  clang::SourceManager &sources = sema.getSourceManager();
  auto builder = engine.Report(toClang(sources, location), engine.getDiagnosticIDs()->getCustomDiagID(level, "%0"));
  builder << message;
  if (!fix) return;
  clang::SourceLocation begin = toClang(sources, fix->begin);
  if (begin.isInvalid()) return;
  auto range = clang::CharSourceRange::getCharRange(begin, begin.getLocWithOffset(static_cast<int>(fix->length)));
  builder << clang::FixItHint::CreateReplacement(range, fix->text);
}

void report(clang::Sema &sema, const Diagnostic &diagnostic,
            clang::DiagnosticIDs::Level level = clang::DiagnosticIDs::Error) {
  say(sema, level, diagnostic.location, diagnostic.message, diagnostic.fix);
  for (const Note &note : diagnostic.notes)
    say(sema, clang::DiagnosticIDs::Note, note.location, note.message, note.fix);
}

/// For loops that have no model to show.
Explanation explanationOf(const Location &pragma, const Diagnostic &reason) {
  Explanation explanation;
  explanation.location = pragma;
  explanation.remarks = {reason.message};
  return explanation;
}

void leaveUnchanged(Rewrite &rewrite, Diagnostic reason) {
  reason.message = "auto leaves these loops as they are, because " + reason.message;
  rewrite.replacement.text = rewrite.unchanged.value();
  rewrite.moved.clear();
  if (!rewrite.explanations.empty()) rewrite.explanations = {explanationOf(rewrite.pragma, reason)};
  rewrite.warnings.push_back(std::move(reason));
}

} // namespace

SourceFile &fileOf(std::vector<SourceFile> &files, clang::SourceManager &sources, clang::FileID id) {
  std::string path = realPath(sources, id);
  auto known = std::ranges::find(files, path, &SourceFile::path);
  if (known != files.end()) return *known;
  return files.emplace_back(SourceFile{sources.getBufferName(sources.getLocForStartOfFile(id)).str(), std::move(path),
                                       sources.getBufferData(id).str()});
}

void addRewrite(SourceFile &file, Rewrite rewrite) {
  const Edit &edit = rewrite.replacement;
  for (const Rewrite &earlier : file.rewrites) {
    if (earlier.replacement.begin.offset != edit.begin.offset) continue;
    if (earlier.replacement.text == edit.text) return;
    throw Refusal(edit.begin, "this file is included more than once, and these loops differ between the inclusions",
                  {{edit.begin, "make them a template, or give each inclusion a file of its own"}});
  }
  if (file.rewrites.empty()) file.name = edit.begin.file;
  file.rewrites.push_back(std::move(rewrite));
}

std::string SourceFile::rewritten() const {
  if (rewrites.empty()) return text;
  if (const char *trial = std::getenv(TrialVariable); trial && resolve(std::filesystem::path(trial) / "source") == path)
    return readFile(std::filesystem::path(trial) / "rewritten");
  return applyRewrites(name, text, rewrites);
}

std::vector<SourceFile> Pipeline::run(clang::CompilerInstance &compiler, const Request &request) {
  clang::Sema &sema = compiler.getSema();
  std::packaged_task<std::vector<SourceFile>()> work([&] {
    std::vector<SourceFile> files = rewriteSites(sema, request);
    if (request.checksRaces)
      for (const Diagnostic &race : checkRaces(frontend, sema, found)) report(sema, race);
    if (request.options.takesAllLoops) addUnasked(frontend, sema, request, files, found);
    const auto check = [&] { return checkOutput(compiler, frontend.quotations(), files); };
    for (OutputFault &fault : withdrawFaulty(check, files, found)) {
      Rewrite &rewrite = files[fault.file].rewrites[fault.rewrite];
      rewrite.warnings.clear();
      if (rewrite.unchanged)
        leaveUnchanged(rewrite, std::move(fault.diagnostic));
      else
        report(sema, fault.diagnostic);
    }
    for (const SourceFile &file : files)
      for (const Rewrite &rewrite : file.rewrites)
        for (const Diagnostic &warning : rewrite.warnings) report(sema, warning, clang::DiagnosticIDs::Warning);
    return files;
  });
  // The analysis recurses as deep as an expression nests.
  constexpr unsigned StackBytes = 256U << 20;
  llvm::thread(std::optional(StackBytes), [&] { work(); }).join();
  return work.get_future().get();
}

std::vector<SourceFile> Pipeline::rewriteSites(clang::Sema &sema, const Request &request) {
  clang::SourceManager &sources = sema.getSourceManager();
  std::vector<SourceFile> files;
  fileOf(files, sources, sources.getMainFileID());

  frontend.forEachSite(
      sema,
      [&](const Site &site) {
        const Location &start = site.range.begin;
        const Location &pragma = site.regions.empty() ? start : site.regions[0].pragmas[0].directives[0].location;
        llvm::PrettyStackTraceFormat onCrash("%s:%u:%u: Loopweave was applying the schedule that starts at this pragma",
                                             pragma.file.c_str(), pragma.line, pragma.column);
        SourceFile &file = fileOf(files, sources, sources.getFileID(toClang(sources, start)));
        const std::optional<Site> other = request.intercept ? request.intercept(site, file.path) : std::nullopt;
        Rewrite rewrite = rewriteSite(other ? *other : site, request.options, request.explain);
        for (const Diagnostic &reason : site.warnings)
          if (request.explain) rewrite.explanations.push_back(explanationOf(start, reason));
        addRewrite(file, std::move(rewrite));
      },
      [&](const Diagnostic &diagnostic) { report(sema, diagnostic); });
  return files;
}

} // namespace loopweave
