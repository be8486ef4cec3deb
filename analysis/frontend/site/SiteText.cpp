#include "analysis/frontend/site/SiteText.h"

#include "analysis/model/Vocabulary.h"
#include "analysis/pragma/Spelling.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopweave::sites {
namespace {

/// A pragma for the next loop that Clang leaves out of the AST.
bool isUnparsedLoopPragma(const PreprocessorLine &line) {
  if (line.word(0) != "pragma") return false;
  if (line.word(1) == "GCC") return llvm::is_contained({"ivdep", "novector", "unroll"}, line.word(2));
  if (line.word(1) == "omp" || line.word(1) == "acc")
    return llvm::any_of(line.words, [](StringRef word) { return llvm::is_contained({"for", "simd", "loop"}, word); });
  return line.isOurPragma() || llvm::is_contained({"ivdep", "vector", "novector", "simd", "loop_count"}, line.word(1));
}

int nesting(const PreprocessorLine &line) { return int(line.opensConditional()) - int(line.closesConditional()); }

/// How many of the conditionals that these lines continue or close were opened before them.
int openedEarlier(ArrayRef<PreprocessorLine> lines) {
  int depth = 0, lowest = 0;
  for (const PreprocessorLine &line : lines) {
    depth += nesting(line);
    lowest = std::min(lowest, depth);
  }
  return -lowest;
}

class Conditionals {
public:
  Conditionals(const Annotations &annotations, const ASTContext &context, ArrayRef<PreprocessorLine> lines)
      : annotations(annotations), context(context), lines(lines) {}

  std::string skeleton() {
    std::string text = branch();
    if (!lines.empty()) refuse(lines.front());
    return text;
  }

private:
  const Annotations &annotations;
  const ASTContext &context;
  ArrayRef<PreprocessorLine> lines; ///< Those still to be read.

  [[noreturn]] void refuse(const PreprocessorLine &line) const {
    throw Refusal(locate(context.getSourceManager(), line.span.begin),
                  "only a part of this conditional lies inside the region; put the whole #if inside it or around it");
  }

  std::string branch() {
    std::string text;
    while (!lines.empty() && !lines.front().continuesConditional() && !lines.front().closesConditional()) {
      if (lines.front().opensConditional())
        text += group();
      else
        lines.consume_front();
    }
    return text;
  }

  std::string spell(const PreprocessorLine &line) const { return withPlainLineEnds(textOf(context, line.span)) + "\n"; }

  std::string group() {
    const PreprocessorLine &opening = lines.front();
    std::string text;
    bool taken = false, hasElse = false;
    while (!lines.front().closesConditional()) {
      hasElse = lines.front().word(0) == "else";
      text += spell(lines.consume_front());
      const std::string inner = branch();
      if (lines.empty()) refuse(opening);
      const bool skipped = annotations.wasSkipping(lines.front().span.begin);
      text += skipped ? "@\n" : inner;
      taken |= !skipped;
    }
    const PreprocessorLine &closing = lines.consume_front();
    // With nothing but pragmas in it, every branch computes the same.
    if (closing.tokensBefore == opening.tokensBefore) return "";
    return text + (taken && !hasElse ? "#else\n@\n" : "") + spell(closing);
  }
};

/// Our pragmas in branches that were not taken, under their conditions, so that a build that takes one still meets it.
std::string pragmasLeftOut(const Annotations &annotations, const ASTContext &context,
                           ArrayRef<PreprocessorLine> lines) {
  std::string text;
  bool found = false;
  for (const PreprocessorLine &line : lines) {
    const bool isLeftOut = line.word(0) == "pragma" && line.words.size() > 1 &&
                           annotations.wasSkipping(line.span.begin) && Spelling(line.words[1].begin()).concernsUs();
    found |= isLeftOut;
    if (isLeftOut) text += "#line " + std::to_string(presumed(context.getSourceManager(), line.span.begin).line) + "\n";
    if (isLeftOut || nesting(line) != 0 || line.continuesConditional())
      text += withPlainLineEnds(textOf(context, line.span)) + "\n";
  }
  return found ? text : "";
}

/// The text of `span` with the edits made that start in it.
std::string edited(const ASTContext &context, SourceSpan span, const std::vector<Edit> &edits) {
  std::string text = textOf(context, span).str();
  const unsigned begin = context.getSourceManager().getFileOffset(span.begin), end = begin + text.size();
  for (const Edit &edit : llvm::reverse(edits))
    if (edit.begin.offset >= begin && edit.begin.offset < end)
      text.replace(edit.begin.offset - begin, edit.length, edit.text);
  return text;
}

/// The text of `span` with only the line ends of `holes` left.
std::string blanked(const ASTContext &context, SourceSpan span, std::vector<SourceSpan> holes,
                    const std::vector<Edit> &edits) {
  std::ranges::sort(holes, std::less{}, &SourceSpan::begin);
  std::string text;
  SourceLocation from = span.begin;
  for (const SourceSpan &hole : holes) {
    if (hole.end <= from) continue;
    const SourceLocation begin = std::max(from, hole.begin);
    text += edited(context, {from, begin}, edits);
    const std::size_t lineEnds = textOf(context, {begin, hole.end}).count('\n');
    if (lineEnds > 0 || llvm::is_contained({'\r', '\n'}, *context.getSourceManager().getCharacterData(hole.end)))
      text.resize(StringRef(text).rtrim(" \t").size());
    text.append(lineEnds, '\n');
    from = hole.end;
  }
  return withPlainLineEnds(text + edited(context, {from, span.end}, edits));
}

/// Removing the macro that made a pragma must remove nothing else.
void checkMacroPragmas(const Annotations &annotations, const Tree &tree, SourceSpan span) {
  const SourceManager &sources = tree.context.getSourceManager();
  for (const PragmaLine &line : annotations.lines) {
    const SourceSpan written = annotations.spanOf(line);
    if (line.range.getBegin().isFileID() || !span.contains(written.begin)) continue;
    for (const Stmt *node : tree.nodes) {
      if (isa<CapturedStmt>(node) || !annotationsOn(node).empty()) continue;
      if (written.contains(sources.getExpansionLoc(node->getBeginLoc())) ||
          written.contains(sources.getExpansionLoc(node->getEndLoc())))
        throw Refusal(locate(sources, written.begin),
                      "this macro expands to both a pragma and code, so its text cannot be rewritten; write the loop "
                      "out, or let the macro make the pragma alone");
    }
  }
}

void checkEntries(const Tree &tree, const std::vector<const Stmt *> &statements) {
  const auto isInside = [&](const Stmt *node) {
    return tree.first(statements.front()) <= tree.first(node) && tree.first(node) < tree.last(statements.back());
  };
  for (const Stmt *node : tree.nodes) {
    std::vector<const Stmt *> targets;
    if (const auto *jump = dyn_cast<GotoStmt>(node)) targets.push_back(jump->getLabel()->getStmt());
    if (const auto *address = dyn_cast<AddrLabelExpr>(node)) targets.push_back(address->getLabel()->getStmt());
    if (const auto *choice = dyn_cast<SwitchStmt>(node))
      for (const SwitchCase *label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
        targets.push_back(label);
    for (const Stmt *target : targets) {
      if (!target || !isInside(target) || isInside(node)) continue;
      const SourceManager &sources = tree.context.getSourceManager();
      throw Refusal(locate(sources, target->getBeginLoc()), "control can enter the middle of the region at this label",
                    {{locate(sources, node->getBeginLoc()), "it comes from here"}});
    }
  }
}

void checkConstexpr(const Annotations &annotations, const Tree &tree, SourceSpan span) {
  // A lambda stops being constexpr by itself.
  if (!tree.function.isConstexpr() || isLambdaCallOperator(&tree.function)) return;
  for (const PragmaLine &line : annotations.lines) {
    if (!span.contains(tree.context.getSourceManager().getExpansionLoc(line.range.getBegin()))) continue;
    for (const Directive &directive : line.parsed.directives)
      if (needsOf(directive.name) != Needs::Nothing)
        throw Refusal(directive.location,
                      directive.spelling() + " needs OpenMP, which cannot stand in a constexpr function");
  }
}

} // namespace

SourceSpan withLeadingLines(const Tree &tree, SourceSpan extent) {
  const std::optional<SourceSpan> body = tokenSpan(tree.context, tree.function.getBody()->getSourceRange());
  if (!body || !body->contains(extent)) return extent;
  const RawScan before(tree.context, {body->begin, extent.begin});
  int open = openedEarlier(RawScan(tree.context, extent).lines);
  bool wanted = open > 0;
  for (const PreprocessorLine &line : llvm::reverse(before.lines)) {
    const bool aroundRegion = open == 0 && (line.opensConditional() || line.continuesConditional());
    if (line.tokensBefore != before.tokens || aroundRegion) break;
    open -= nesting(line);
    wanted |= isUnparsedLoopPragma(line);
    if (wanted && open == 0) {
      extent.begin = line.span.begin;
      wanted = false;
    }
  }
  return extent;
}

void checkReplaceable(const Annotations &annotations, const Tree &tree, SourceSpan span,
                      const std::vector<const Stmt *> &statements) {
  const SourceManager &sources = tree.context.getSourceManager();
  checkMacroPragmas(annotations, tree, span);
  checkEntries(tree, statements);
  checkConstexpr(annotations, tree, span);
  for (const SourceLocation use : *annotations.counterUses)
    if (span.contains(sources.getExpansionLoc(use)))
      throw Refusal(
          locate(sources, use),
          "__COUNTER__ cannot stand inside a region, whose text is repeated; give its value a name before the region");
  for (const Stmt *ancestor : tree.ancestors(statements.front())) {
    const auto *block = dyn_cast<CompoundStmt>(ancestor);
    if (block && (span.contains(sources.getExpansionLoc(block->getLBracLoc())) ||
                  span.contains(sources.getExpansionLoc(block->getRBracLoc()))))
      throw Refusal(locate(sources, span.begin),
                    "a macro makes both a part of this region and a brace around it, so its text cannot be rewritten");
  }
}

Site describeText(const Annotations &annotations, const ASTContext &context, SourceSpan span,
                  const Stmt *firstStatement, const std::vector<SourceSpan> &hoisted,
                  const std::vector<SourceSpan> &releases, const std::vector<Edit> &edits) {
  const SourceManager &sources = context.getSourceManager();
  const RawScan scan(context, span);
  std::vector<SourceSpan> holes = hoisted;
  llvm::append_range(holes, releases);
  for (const PreprocessorLine &line : scan.lines) {
    if (llvm::is_contained({"define", "undef", "include", "include_next", "import", "embed"}, line.word(0)))
      throw Refusal(locate(sources, line.span.begin),
                    "#" + line.word(0).str() + " cannot stand inside a region, whose text is repeated; move it out");
    if (line.isOurPragma()) holes.push_back(line.span);
  }
  for (const PragmaLine &line : annotations.lines)
    if (const SourceSpan written = annotations.spanOf(line); span.contains(written)) holes.push_back(written);

  Site site;
  site.range = editOf(context, span);
  site.presumed = presumed(sources, span.begin);
  site.endLine = presumed(sources, span.end).line;
  while (isWrapper(firstStatement)) firstStatement = childrenOf(firstStatement).back();
  site.indent = Lexer::getIndentationForLine(sources.getExpansionLoc(firstStatement->getBeginLoc()), sources).str();
  site.original = blanked(context, span, std::move(holes), edits);
  site.hoisted = pragmasLeftOut(annotations, context, scan.lines);
  for (const SourceSpan &declaration : hoisted)
    site.hoisted += "#line " + std::to_string(presumed(sources, declaration.begin).line) + "\n" + site.indent +
                    withPlainLineEnds(textOf(context, declaration)) + "\n";
  for (const SourceSpan &release : releases)
    site.releases.push_back(editOf(context, release, withPlainLineEnds(textOf(context, release))));
  site.conditionals = Conditionals(annotations, context, scan.lines).skeleton();
  return site;
}

} // namespace loopweave::sites
