#include "analysis/pragma/Watch.h"

using namespace clang;

namespace loopweave {
namespace {

class Watcher : public PPCallbacks {
public:
  using Visit = std::function<void(const Spelling &, SourceLocation)>;
  Watcher(Preprocessor &preprocessor, Visit visit) : preprocessor(preprocessor), visit(std::move(visit)) {}

  void PragmaDirective(SourceLocation introducer, PragmaIntroducerKind kind) override {
    auto *lexer = static_cast<Lexer *>(preprocessor.getCurrentLexer());
    if (!lexer || kind == PIK___pragma) return;
    const std::string_view text = skipBlanks({lexer->getBufferLocation(), lexer->getBuffer().end()});
    const Spelling spelling(text);
    if (spelling.concernsUs(preprocessor.getSourceManager().isInSystemHeader(introducer)))
      visit(spelling, kind == PIK_HashPragma ? lexer->getSourceLocation(text.begin()) : introducer);
  }

private:
  Preprocessor &preprocessor;
  Visit visit;
};

void watch(Preprocessor &preprocessor, Watcher::Visit visit) {
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(preprocessor, std::move(visit)));
}

} // namespace

DiagnosticBuilder reportError(Preprocessor &preprocessor, SourceLocation location, StringRef message) {
  DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
  return diagnostics.Report(location, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << message;
}

void refuseMisspelledPragmas(Preprocessor &preprocessor, bool &seen) {
  watch(preprocessor, [&](const Spelling &spelling, SourceLocation at) {
    if (spelling.kind != Spelling::Kind::Misspelled) return;
    seen = true;
    const bool isWrittenHere = preprocessor.getSourceManager().getCharacterData(at) == spelling.written.data();
    const DiagnosticBuilder report =
        reportError(preprocessor, at,
                    "unknown pragma '" + std::string(spelling.written) + "'; did you mean '" + spelling.meant + "'?");
    if (isWrittenHere)
      report << FixItHint::CreateReplacement(
          CharSourceRange::getCharRange(at, at.getLocWithOffset(count(spelling.written))), spelling.meant);
  });
}

void refusePragmas(Preprocessor &preprocessor, const std::string &message) {
  watch(preprocessor,
        [&preprocessor, message](const Spelling &, SourceLocation at) { reportError(preprocessor, at, message); });
}

} // namespace loopweave
