#include "analysis/frontend/site/SiteText.h"

#include "analysis/frontend/site/LoopPragmas.h"
#include "analysis/model/Vocabulary.h"
#include "analysis/pragma/Spelling.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopweave::sites {
namespace {

int nesting(const PreprocessorLine &line) { return int(line.opensConditional()) - int(line.closesConditional()); }

bool changesMacros(const PreprocessorLine &line) {
  return llvm::is_contained({"define", "undef", "include", "include_next", "import", "embed"}, line.word(0));
}

std::string lineDirective(unsigned line) { return "#line " + std::to_string(line) + "\n"; }

/// How many of the conditionals that these lines continue or close were opened before them.
int openedEarlier(ArrayRef<PreprocessorLine> lines) {
  int depth = 0, lowest = 0;
  for (const PreprocessorLine &line : lines) {
    depth += nesting(line);
    lowest = std::min(lowest, depth);
  }
  return -lowest;
}

/// The lines that open the conditionals which end inside `span` before any of its code, or pick their branches.
std::vector<PreprocessorLine> interruptedConditionals(const Tree &tree, SourceSpan span,
                                                      ArrayRef<PreprocessorLine> inside) {
  int open = openedEarlier(inside.take_while([](const PreprocessorLine &line) { return line.tokensBefore == 0; }));
  const std::optional<SourceSpan> body = tokenSpan(tree.context, tree.function.getBody()->getSourceRange());
  if (open == 0 || !body || !body->contains(span)) return {};
  std::vector<PreprocessorLine> heads;
  const RawScan before(tree.context, {body->begin, span.begin});
  int closed = 0;
  for (const PreprocessorLine &line : llvm::reverse(before.lines)) {
    // The conditions have to give the same when they are tested again.
    if (open == 0 || changesMacros(line)) break;
    if (closed == 0 && (line.opensConditional() || line.continuesConditional())) {
      heads.insert(heads.begin(), {line.span, line.words});
      open -= nesting(line);
    } else {
      closed -= nesting(line);
    }
  }
  return open == 0 ? heads : std::vector<PreprocessorLine>();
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
    if (isLeftOut) text += lineDirective(presumed(context.getSourceManager(), line.span.begin).line);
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
    if (hole.end <= from || hole.begin >= span.end) continue;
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

/// Where our pragmas stand in `span`. Throws `Refusal` if its text cannot be repeated.
std::vector<SourceSpan> pragmasIn(const Annotations &annotations, const ASTContext &context, SourceSpan span,
                                  ArrayRef<PreprocessorLine> lines) {
  std::vector<SourceSpan> pragmas;
  for (const PreprocessorLine &line : lines) {
    if (changesMacros(line))
      throw Refusal(locate(context.getSourceManager(), line.span.begin),
                    "#" + line.word(0).str() + " cannot stand inside a region, whose text is repeated; move it out");
    if (line.isOurPragma()) pragmas.push_back(line.span);
  }
  for (const PragmaLine &line : annotations.lines)
    if (const SourceSpan written = annotations.spanOf(line); span.contains(written)) pragmas.push_back(written);
  return pragmas;
}

/// Ends the conditionals before the site, and opens them again in its original text.
void reopenConditionals(const ASTContext &context, ArrayRef<PreprocessorLine> heads, Site &site) {
  std::string opening;
  for (const PreprocessorLine &line : heads) {
    opening += withPlainLineEnds(textOf(context, line.span)) + "\n";
    if (line.opensConditional()) site.hoisted.insert(0, "#endif\n");
  }
  if (!opening.empty())
    site.original.insert(0, lineDirective(site.presumed.line - StringRef(opening).count('\n')) + opening);
}

/// Removing the macro that made a pragma must remove nothing else.
void checkMacroPragmas(const Annotations &annotations, const Tree &tree, SourceSpan span) {
  for (const PragmaLine &line : annotations.lines)
    if (const SourceSpan written = annotations.spanOf(line);
        span.contains(written.begin) && comesWithCode(annotations, tree, line))
      throw Refusal(locate(tree.context.getSourceManager(), written.begin), MacroWithCode);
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
  while (const auto made = loopPragmaOperatorBefore(tree.context, extent.begin)) extent.begin = *made;
  const RawScan before(tree.context, {body->begin, extent.begin});
  int open = openedEarlier(RawScan(tree.context, extent).lines);
  bool wanted = open > 0;
  for (const PreprocessorLine &line : llvm::reverse(before.lines)) {
    const bool aroundRegion = open == 0 && (line.opensConditional() || line.continuesConditional());
    if (line.tokensBefore != before.tokens || aroundRegion) break;
    open -= nesting(line);
    wanted |= isUnparsedLoopPragma(line);
    // Its conditional may hold statements too, which stay outside.
    if (isUnparsedLoopPragma(line) || (wanted && open == 0)) extent.begin = line.span.begin;
    wanted &= open != 0;
  }
  return extent;
}

void checkReplaceable(const Annotations &annotations, const Tree &tree, SourceSpan span,
                      const std::vector<const Stmt *> &statements) {
  const SourceManager &sources = tree.context.getSourceManager();
  checkMacroPragmas(annotations, tree, span);
  checkEntries(tree, statements);
  checkConstexpr(annotations, tree, span);
  if (isLambdaCallOperator(&tree.function) && tree.function.getParent()->getParent()->isRecord())
    throw Refusal(locate(sources, span.begin),
                  "GCC takes no pragma in the initializer of a member; move these loops to a function");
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

bool comesWithCode(const Annotations &annotations, const Tree &tree, const PragmaLine &line) {
  const SourceManager &sources = tree.context.getSourceManager();
  const SourceSpan written = annotations.spanOf(line);
  const auto isWrittenThere = [&](SourceLocation place) { return written.contains(sources.getExpansionLoc(place)); };
  const auto isCode = [&](const Stmt *node) {
    return !isa<CapturedStmt>(node) && annotationsOn(node).empty() &&
           !(tree.parent(node) && marksBody(tree.parent(node))) &&
           (isWrittenThere(node->getBeginLoc()) || isWrittenThere(node->getEndLoc()));
  };
  return line.range.getBegin().isMacroID() &&
         (isWrittenThere(tree.function.getBeginLoc()) || llvm::any_of(tree.nodes, isCode));
}

Site describeText(const Annotations &annotations, const Tree &tree, SourceSpan span, const Stmt *firstStatement,
                  const MovedStatements &moved, const std::vector<Edit> &edits) {
  const ASTContext &context = tree.context;
  const SourceManager &sources = context.getSourceManager();
  std::vector<PreprocessorLine> lines = RawScan(context, span).lines;
  std::vector<SourceSpan> holes = pragmasIn(annotations, context, span, lines);
  const std::vector<PreprocessorLine> heads = interruptedConditionals(tree, span, lines);
  lines.insert(lines.begin(), heads.begin(), heads.end());
  llvm::append_range(holes, moved.declarations);

  Site site;
  site.range = editOf(context, span);
  site.presumed = presumed(sources, span.begin);
  site.endLine = presumed(sources, span.end).line;
  while (isWrapper(firstStatement)) firstStatement = childrenOf(firstStatement).back();
  site.indent = Lexer::getIndentationForLine(sources.getExpansionLoc(firstStatement->getBeginLoc()), sources).str();
  site.hoisted = pragmasLeftOut(annotations, context, lines);
  for (const auto &[declaration, trial] : llvm::zip(moved.declarations, moved.trials)) {
    const std::string text = withPlainLineEnds(textOf(context, declaration));
    if (trial) {
      const std::string earlier = blanked(context, {span.begin, declaration.begin}, holes, edits);
      site.hoisted += trial->spell(text, lineDirective(site.presumed.line) + earlier, site.indent);
      site.triesAllocations = true;
    }
    site.hoisted += lineDirective(presumed(sources, declaration.begin).line) + site.indent + text + "\n";
  }
  llvm::append_range(holes, moved.releases);
  site.original = blanked(context, span, std::move(holes), edits);
  for (const SourceSpan &release : moved.releases)
    site.releases.push_back(editOf(context, release, withPlainLineEnds(textOf(context, release))));
  site.conditionals = Conditionals(annotations, context, lines).skeleton();
  reopenConditionals(context, heads, site);
  return site;
}

Site spentPragma(const Annotations &annotations, const ASTContext &context, const PragmaLine &line) {
  const SourceSpan written = annotations.spanOf(line);
  Site site;
  site.range = editOf(context, written);
  site.presumed = presumed(context.getSourceManager(), written.begin);
  site.original.assign(textOf(context, written).count('\n'), '\n');
  site.isSpentPragma = true;
  return site;
}

} // namespace loopweave::sites
