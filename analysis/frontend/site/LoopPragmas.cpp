#include "analysis/frontend/site/LoopPragmas.h"

#include "analysis/frontend/ast/MadeOnce.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace loopweave::sites {
namespace {

/// The preprocessor copies the text of each `_Pragma` to a line of its scratch space, after a blank, and expands it
/// from there.
struct PragmaOperators {
  explicit PragmaOperators(const TranslationUnitDecl &unit) {
    const SourceManager &sources = unit.getASTContext().getSourceManager();
    for (unsigned index = 1; index < sources.local_sloc_entry_size(); index++) {
      const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
      const SourceLocation spelling = entry.isExpansion() ? entry.getExpansion().getSpellingLoc() : SourceLocation();
      if (spelling.isInvalid() || !spelling.isFileID() || !sources.isWrittenInScratchSpace(spelling)) continue;
      const auto [scratch, offset] = sources.getDecomposedLoc(spelling);
      if (!sources.getBufferData(scratch).take_front(offset).ends_with("\n ")) continue;
      const StringRef text = sources.getCharacterData(spelling);
      SmallVector<StringRef> words{"pragma"};
      llvm::SplitString(text, words, " \t\n(");
      const PreprocessorLine line{{}, {words.begin(), words.end()}};
      if (line.isOurPragma() || !isUnparsedLoopPragma(line)) continue;
      if (const auto use = tokenSpan(unit.getASTContext(), entry.getExpansion().getExpansionLocRange().getAsRange()))
        beginByEnd[use->end] = use->begin;
    }
  }

  std::map<SourceLocation, SourceLocation> beginByEnd;
};

} // namespace

bool isUnparsedLoopPragma(const PreprocessorLine &line) {
  if (line.word(0) != "pragma") return false;
  if (line.word(1) == "GCC") return llvm::is_contained({"ivdep", "novector", "unroll"}, line.word(2));
  if (line.word(1) == "omp" || line.word(1) == "acc")
    return llvm::any_of(line.words, [](StringRef word) { return llvm::is_contained({"for", "simd", "loop"}, word); });
  return line.isOurPragma() || llvm::is_contained({"ivdep", "vector", "novector", "simd", "loop_count"}, line.word(1));
}

std::optional<SourceLocation> loopPragmaOperatorBefore(const ASTContext &context, SourceLocation place) {
  const auto &uses = ast::madeOnce<PragmaOperators>(*context.getTranslationUnitDecl()).beginByEnd;
  const auto after = uses.upper_bound(place);
  if (after == uses.begin()) return std::nullopt;
  const auto [end, begin] = *std::prev(after);
  if (!context.getSourceManager().isWrittenInSameFile(end, place)) return std::nullopt;
  const RawScan between(context, {end, place});
  const bool isNext = between.tokens == 0 && llvm::all_of(between.lines, [](const PreprocessorLine &line) {
                        return line.word(0) == "pragma";
                      });
  return isNext ? std::optional(begin) : std::nullopt;
}

} // namespace loopweave::sites
