#include "analysis/frontend/site/Cuts.h"

#include "analysis/frontend/site/Extent.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::sites {

/// The line after the one with this place, if nothing but a comment follows it there. Otherwise 0.
static unsigned lineAfter(const SourceManager &sources, SourceLocation end) {
  const StringRef rest =
      sources.getBufferData(sources.getFileID(end)).substr(sources.getFileOffset(end)).split('\n').first.trim();
  return rest.empty() || (rest.starts_with("//") && !rest.ends_with("\\")) ? locate(sources, end).line + 1 : 0;
}

Cuts cutsOf(const RegionSyntax &syntax) {
  const ASTContext &context = syntax.function->getASTContext();
  const SourceManager &sources = context.getSourceManager();
  const auto *block =
      syntax.statements.size() == 1 ? dyn_cast<CompoundStmt>(skipPragmas(syntax.statements[0])) : nullptr;
  const auto first = statementSpan(context, syntax.statements.front()),
             last = statementSpan(context, syntax.statements.back());
  if (!first || !last || (block && !block->getLBracLoc().isFileID()) ||
      llvm::any_of(RawScan(context, {first->begin, last->end}).lines,
                   [](const PreprocessorLine &line) { return line.word(0) != "pragma"; }))
    return {};
  Cuts cuts;
  // 1 stands for the start of the site, and the largest number for its end.
  unsigned next = block ? lineAfter(sources, block->getLBracLoc().getLocWithOffset(1)) : 1;
  bool hasDeclaration = false;
  for (const Stmt *statement : block ? statementsOf(block) : syntax.statements) {
    const std::optional<SourceSpan> span = statementSpan(context, statement);
    if (!span || isa<LabelStmt, SwitchCase>(statement)) return {};
    // The declarations at the start serve all parts. A later one ties the rest together.
    if (!cuts.lines.empty() || !isa<DeclStmt>(statement)) {
      hasDeclaration |= isa<DeclStmt>(statement);
      if (next > 0 && !hasDeclaration) cuts.lines.push_back(next);
      if (cuts.lines.empty()) return {};
      cuts.parts[statement] = static_cast<int>(cuts.lines.size()) - 1;
    } else {
      cuts.declarations.push_back(statement);
    }
    next = lineAfter(sources, span->end);
  }
  cuts.lines.push_back(block ? next : UINT_MAX);
  return cuts.lines.size() > 2 && cuts.lines.back() > 0 ? cuts : Cuts();
}

} // namespace loopweave::sites
