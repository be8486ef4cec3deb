#include "analysis/frontend/site/Candidates.h"

#include "analysis/frontend/site/Extent.h"
#include "analysis/frontend/site/Search.h"
#include "analysis/frontend/site/SiteText.h"
#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/syntax/RegionSyntax.h"

#include <clang/Basic/Module.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::sites {
namespace {

SourceLocation bodyOf(const Tree *tree) { return tree->function.getBody()->getBeginLoc(); }

/// Whether files that import this module can instantiate the function, out of our sight.
bool isImportableTemplate(const FunctionDecl &function) {
  const Module *module = function.getOwningModule();
  return function.isDependentContext() && module && module->isNamedModule() && !module->isModuleImplementation() &&
         !module->isPrivateModule() && function.isExternallyVisible();
}

class CandidateFinder {
public:
  CandidateFinder(const Annotations &annotations, ASTContext &context, const LinesRefused &refused)
      : annotations(annotations), context(context), sources(context.getSourceManager()), refused(refused) {}

  Candidates run() {
    const bool systemHeaders = llvm::any_of(
        annotations.lines, [&](const PragmaLine &line) { return sources.isInSystemHeader(line.range.getBegin()); });
    for (const FunctionDecl *function : annotatedFunctions(context, systemHeaders)) {
      const Tree &tree = found.trees.emplace_back(*function);
      for (const Stmt *node : tree.nodes)
        if (!annotationsOn(node).empty() && !tree.isInLambda(node)) addAnnotated(tree, node);
    }
    for (const auto &[number, line] : llvm::enumerate(annotations.lines))
      if (!attached.contains(number))
        refused({locate(sources, line.range.getBegin()),
                 Misplaced,
                 {{locate(sources, line.range.getBegin()),
                   "it goes after a label; before a declaration, assign in a statement of its own, or move it to the "
                   "function that is called"}}},
                {number});
    if (!placedByCallers.empty())
      for (const Tree &tree : found.trees) addCalls(tree);
    merge();
    std::erase_if(found.spareLines, [&](std::size_t number) {
      const SourceSpan line = annotations.spanOf(annotations.lines[number]);
      const auto site = llvm::find_if(found.sites, [&](const CandidateSite &each) { return each.span.contains(line); });
      if (site != found.sites.end() && exempts(annotations.directivesOf({number}))) site->lines.insert(number);
      return site != found.sites.end();
    });
    return std::move(found);
  }

private:
  const Annotations &annotations;
  ASTContext &context;
  const SourceManager &sources;
  const LinesRefused &refused;
  Candidates found;
  LineSet attached;
  /// For each function, its `compute_at` directives that name a stage which it lacks.
  std::map<const FunctionDecl *, std::vector<const Directive *>> placedByCallers;

  void addAnnotated(const Tree &tree, const Stmt *node) {
    LineSet lines;
    for (const auto &line : annotationsOn(node)) lines.insert(line.first);
    attached.insert(lines.begin(), lines.end());
    const std::vector<const Directive *> directives = annotations.directivesOn(node);
    if (marksBody(node) || exempts(directives)) found.spareLines.insert(lines.begin(), lines.end());
    if (exempts(directives)) {
      if (directives.size() > 1) refused({directives[1]->location, "off cannot stand with another directive"}, {});
      return;
    }
    try {
      const std::optional<SiteExtent> extent = extentAt(tree, node);
      if (!extent) return;
      found.sites.push_back({withLeadingLines(tree, extent->span), {&tree}, lines, extent->lacksStage});
      for (const Directive *directive : directives)
        if (extent->lacksStage && directive->name == "compute_at") placedByCallers[&tree.function].push_back(directive);
    } catch (const Refusal &refusal) {
      refused(refusal.diagnostic, lines);
    }
  }

  /// Only its instantiations show where the loops of a template are.
  std::optional<SiteExtent> extentAt(const Tree &tree, const Stmt *node) const {
    const Location where = locate(sources, node->getBeginLoc());
    if (isImportableTemplate(tree.function))
      throw Refusal(where, "a file that imports this module would instantiate this template without its schedule; "
                           "move the template to a header, or to an unnamed namespace");
    const bool isTemplate = tree.function.isDependentContext();
    if (marksBody(node)) return isTemplate ? std::nullopt : std::optional(extentOfBody(annotations, tree, node));
    const Stmt *subject = skipPragmas(node);
    if (!isTemplate && !isLoop(subject) && !isa<CompoundStmt>(subject) && !footprintOf(subject).hasLoop)
      throw Refusal(where,
                    "there is no loop under this pragma, or in the visible bodies of the functions called there");
    return extentOf(annotations, tree, node, annotations.directivesOn(node));
  }

  /// A call brings along the placements of its callee, which tie it to the stages that they name.
  void addCalls(const Tree &tree) {
    if (tree.function.isDependentContext()) return;
    for (const Stmt *node : tree.nodes) {
      if (!isa<Expr>(node) || !isa_and_nonnull<CompoundStmt>(tree.parent(node)) || tree.isInLambda(node)) continue;
      for (const FunctionDecl *callee : footprintOf(node).stageFunctions) {
        const auto placements = placedByCallers.find(callee);
        if (placements == placedByCallers.end()) continue;
        try {
          const SiteExtent extent = extentOf(annotations, tree, node, placements->second);
          if (!extent.lacksStage) found.sites.push_back({withLeadingLines(tree, extent.span), {&tree}});
        } catch (const Refusal &refusal) {
          refused(refusal.diagnostic, {});
        }
      }
    }
  }

  void merge() {
    const auto isBefore = [&](SourceLocation one, SourceLocation other) {
      return one != other && sources.isBeforeInTranslationUnit(one, other);
    };
    std::multimap<SourceLocation, CandidateSite, decltype(isBefore)> inOrder(isBefore);
    for (const CandidateSite &site : found.sites) inOrder.emplace(site.span.begin, site);
    std::vector<CandidateSite> merged;
    for (const auto &[begin, next] : inOrder) {
      if (merged.empty() || !merged.back().span.contains(next.span.begin)) {
        merged.push_back(next);
        continue;
      }
      CandidateSite &open = merged.back();
      if (bodyOf(open.trees.front()) != bodyOf(next.trees.front())) {
        const Diagnostic why = {
            locate(sources, next.span.begin),
            "this pragma is in a lambda or a class that is defined inside another region; define it before that region",
            {{locate(sources, open.span.begin), "that region starts here"}}};
        const bool yields = mayStayAsItIs(annotations.directivesOf(open.lines));
        refused(why, yields ? open.lines : LineSet());
        if (yields) open = next;
        continue;
      }
      open.span.end = std::max(open.span.end, next.span.end);
      open.lines.insert(next.lines.begin(), next.lines.end());
      open.lacksStage |= next.lacksStage;
      if (!llvm::is_contained(open.trees, next.trees.front())) open.trees.push_back(next.trees.front());
    }
    found.sites = std::move(merged);
  }
};

} // namespace

Candidates findCandidates(const Annotations &annotations, ASTContext &context, const LinesRefused &refused) {
  return CandidateFinder(annotations, context, refused).run();
}

} // namespace loopweave::sites
