#include "analysis/frontend/output/Comparison.h"

#include "analysis/frontend/output/BodyVisitor.h"
#include "analysis/frontend/output/Meaning.h"
#include "analysis/frontend/syntax/SourceText.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopweave::output {
namespace {

struct Fact {
  const Stmt *node;
  Meaning meaning;
};
using Facts = std::vector<Fact>;

/// The node under its parentheses and conversions.
const Stmt *coreOf(const Stmt *node) {
  const auto *parentheses = dyn_cast<ParenExpr>(node);
  const Expr *under = parentheses ? parentheses->getSubExpr() : underImplicit(node);
  return under ? coreOf(under) : node;
}

/// The first and the last token of a node, if they and all between them are written in one stretch of a file.
std::optional<SourceRange> writtenRangeOf(const ASTContext &context, const Stmt *node) {
  const SourceRange range = node->getSourceRange();
  if (range.isInvalid()) return std::nullopt;
  if (range.getBegin().isFileID() && range.getEnd().isFileID()) return range;
  const CharSourceRange whole = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range),
                                                         context.getSourceManager(), context.getLangOpts());
  if (whole.isInvalid()) return std::nullopt;
  return SourceRange(whole.getBegin(), whole.getEnd().getLocWithOffset(-1));
}

/// What a quotation says, node by node, parents first.
class SourceFacts {
public:
  explicit SourceFacts(const Quotation &quotation)
      : quotation(quotation), context(quotation.destination->function->getASTContext()) {
    for (const Stmt *root : quotation.roots) add(root);
  }

  Facts facts;

private:
  bool isAmong(const std::set<const Stmt *> &holes, const Stmt *node) const {
    for (const Stmt *layer = node; layer; layer = underImplicit(layer))
      if (holes.contains(layer)) return true;
    // A macro may use its argument more than once.
    const auto range = quotation.form == Quotation::Form::Written && node->getBeginLoc().isMacroID()
                           ? writtenRangeOf(context, node)
                           : std::nullopt;
    return range && llvm::any_of(holes, [&](const Stmt *hole) { return writtenRangeOf(context, hole) == range; });
  }

  void add(const Stmt *node) {
    if (isAmong(quotation.holes, node)) return;
    const SmallVector<const Stmt *> children = writtenChildrenOf(node);
    const bool isRetyped = llvm::any_of(children, [&](const Stmt *child) {
      return isAmong(quotation.retyped, child) || quotation.retyped.contains(coreOf(child));
    });
    if (!isTransparent(node))
      facts.push_back({node, isRetyped ? Meaning() : meaningAtSource(context, node, *quotation.destination)});
    for (const Stmt *child : children) add(child);
  }

  const Quotation &quotation;
  const ASTContext &context;
};

/// Compares the copies in the functions of one file.
class FileComparison {
public:
  FileComparison(const Quotations &quotations, const ASTContext &context, FileID file,
                 const std::vector<QuotedRange> &ranges)
      : quotations(quotations), context(context), sources(context.getSourceManager()), file(file), ranges(ranges) {}

  void compareBody(const Stmt *body) { visit(body, -1, nullptr); }

  bool isGenerated(SourceLocation place) const { return rangeAround(sources.getExpansionLoc(place)) >= 0; }

  std::map<int, ChangedMeaning> bySite;

private:
  /// The innermost range around bytes `[first, last]`, or -1.
  int rangeAround(std::size_t first, std::size_t last) const {
    int index = static_cast<int>(std::ranges::upper_bound(ranges, first, {}, &QuotedRange::begin) - ranges.begin()) - 1;
    while (index >= 0 && ranges[index].end <= last) index = ranges[index].parent;
    return index;
  }

  int rangeAround(SourceRange written) const {
    const auto [firstFile, first] = sources.getDecomposedLoc(written.getBegin());
    const auto [lastFile, last] = sources.getDecomposedLoc(written.getEnd());
    // A comparison that C++20 has turned round ends before it starts.
    return firstFile == file && lastFile == file && first <= last ? rangeAround(first, last) : -1;
  }

  Meaning meaningOf(const Stmt *node) const {
    return meaningInOutput(context, node, [&](SourceLocation place) { return isGenerated(place); });
  }

  /// `facts` are those of the copy that the node's parent lies in, which is the range `outer`.
  void visit(const Stmt *node, int outer, Facts *facts) {
    const auto written = writtenRangeOf(context, node);
    const int own = written ? std::max(rangeAround(*written), outer) : outer;
    if (own != outer) {
      // What the text around a copy converts it to is no part of the copy.
      while (const Expr *under = underImplicit(node)) node = under;
      Facts found;
      const Quotation *quotation = quotations.find(ranges[own].quotation);
      const bool isCopy = quotation && quotation->form != Quotation::Form::Replacement;
      descend(node, own, isCopy ? &found : nullptr);
      if (isCopy) compareCopy(own, found);
      // A replacement may be nothing but a copy.
      for (int range = own; range > outer; range = ranges[range].parent) compareReplacement(range, node);
      return;
    }
    descend(node, own, facts);
  }

  void descend(const Stmt *node, int range, Facts *facts) {
    if (range < 0 && isa<LambdaExpr>(node)) return;
    // Before C++17 the loops for one instantiation of a template are compiled in the others too.
    if (const auto *choice = dyn_cast<IfStmt>(node); choice && range >= 0 && ranges[range].quotation == WholeSite) {
      bool taken = true;
      if (!choice->getCond()->isValueDependent() && choice->getCond()->EvaluateAsBooleanCondition(taken, context) &&
          !taken)
        return;
    }
    if (facts && !isTransparent(node)) facts->push_back({node, meaningOf(node)});
    for (const Stmt *child : writtenChildrenOf(node)) visit(child, range, facts);
  }

  void compareCopy(int range, const Facts &found) {
    const int number = ranges[range].quotation;
    const Quotation &quotation = *quotations.find(number);
    if (!wanted.contains(number)) wanted[number] = SourceFacts(quotation).facts;
    const Facts &all = wanted[number];
    // The copy is one of the quotation's statements, or a part of one.
    std::pair best(all.begin(), found.begin());
    for (auto start = all.begin(); start != all.end() && best.second != found.end(); ++start) {
      const auto end =
          std::mismatch(start, all.end(), found.begin(), found.end(),
                        [](const Fact &one, const Fact &other) { return agree(one.meaning, other.meaning); });
      if (end.second > best.second) best = end;
    }
    if (best.second == found.end()) return;
    if (best.first == all.end())
      differ(range, quotation.roots.front(), "nothing", best.second->meaning.front());
    else
      differ(range, best.first->node, best.first->meaning.front(), best.second->meaning.front());
  }

  void compareReplacement(int range, const Stmt *node) {
    const Quotation *quotation = quotations.find(ranges[range].quotation);
    if (!quotation || quotation->form != Quotation::Form::Replacement) return;
    const ASTContext &original = quotation->destination->function->getASTContext();
    const Stmt *was = coreOf(quotation->roots.front()), *is = coreOf(node);
    const auto wantedType = bindingTypeOf(original, was), foundType = bindingTypeOf(context, is);
    if (wantedType && foundType && wantedType != foundType) return differ(range, was, *wantedType, *foundType);
    const auto *name = dyn_cast<DeclRefExpr>(was);
    if (was->getStmtClass() != is->getStmtClass() ||
        !(isa<MemberExpr>(was) || (name && !name->getDecl()->getParentFunctionOrMethod())))
      return;
    const Meaning before = meaningAtSource(original, was, *quotation->destination), after = meaningOf(is);
    // A copy of a global that OpenMP makes private is a local.
    if (!agree(before, after) && !(name && cast<DeclRefExpr>(is)->getDecl()->getName() != name->getDecl()->getName()))
      differ(range, was, before.front(), after.front());
  }

  void differ(int range, const Stmt *original, const std::string &before, const std::string &after) {
    const ASTContext &source = quotations.find(ranges[range].quotation)->destination->function->getASTContext();
    int site = range;
    while (ranges[site].parent >= 0) site = ranges[site].parent;
    bySite.try_emplace(site, ChangedMeaning{file,
                                            ranges[range].begin,
                                            {sites::locate(source.getSourceManager(), original->getBeginLoc()),
                                             "this is " + before + ", and its copy would be " + after}});
  }

  const Quotations &quotations;
  const ASTContext &context;
  const SourceManager &sources;
  const FileID file;
  const std::vector<QuotedRange> &ranges;
  std::map<int, Facts> wanted; ///< By quotation.
};

/// Hands each body to the comparison of its file.
class Bodies : public BodyVisitor {
public:
  explicit Bodies(const SourceManager &sources, std::map<FileID, FileComparison> &files)
      : sources(sources), files(files) {}

  bool TraverseDecl(Decl *declaration) override {
    if (declaration && !isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration) &&
        !files.contains(fileOf(declaration->getLocation())) && sources.isInSystemHeader(declaration->getLocation()))
      return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  void visitBody(const FunctionDecl &function) override {
    const auto file = files.find(fileOf(function.getBody()->getBeginLoc()));
    if (file != files.end()) file->second.compareBody(function.getBody());
  }

  bool VisitLambdaExpr(LambdaExpr *lambda) override {
    // One in a copy has been compared as it is written, along with the code around it.
    const auto file = files.find(fileOf(lambda->getBeginLoc()));
    return (file != files.end() && file->second.isGenerated(lambda->getBeginLoc())) ||
           BodyVisitor::VisitLambdaExpr(lambda);
  }

private:
  FileID fileOf(SourceLocation place) const { return sources.getFileID(sources.getExpansionLoc(place)); }

  const SourceManager &sources;
  std::map<FileID, FileComparison> &files;
};

} // namespace

std::vector<ChangedMeaning> findChangedMeanings(const Quotations &quotations, ASTContext &parsedOutput,
                                                const std::map<FileID, std::vector<QuotedRange>> &ranges) {
  std::map<FileID, FileComparison> files;
  for (const auto &[file, marked] : ranges) files.try_emplace(file, quotations, parsedOutput, file, marked);
  Bodies bodies(parsedOutput.getSourceManager(), files);
  for (Decl *declaration : parsedOutput.getTranslationUnitDecl()->noload_decls()) bodies.TraverseDecl(declaration);
  std::vector<ChangedMeaning> changed;
  for (const auto &[file, comparison] : files)
    for (const auto &[site, one] : comparison.bySite) changed.push_back(one);
  return changed;
}

} // namespace loopweave::output
