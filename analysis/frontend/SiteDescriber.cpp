#include "analysis/frontend/SiteDescriber.h"

#include "analysis/frontend/site/Extent.h"
#include "analysis/frontend/site/Hoist.h"
#include "analysis/frontend/site/Pragmas.h"
#include "analysis/frontend/site/Prospects.h"
#include "analysis/frontend/site/Selector.h"
#include "analysis/frontend/site/SiteText.h"
#include "analysis/frontend/site/Target.h"

#include <clang/Sema/Sema.h>
#include <llvm/Support/PrettyStackTrace.h>

using namespace clang;

namespace loopweave {

using namespace sites;

/// Device code cannot call what the spelled form does, and shares its helpers with the host's regions.
static bool spellsFusing(const Annotations &annotations, ASTContext &context) {
  return gainsFromFusing(context) && llvm::none_of(annotations.lines, [](const PragmaLine &line) {
           return llvm::any_of(line.parsed.directives, offloads);
         });
}

SiteDescriber::SiteDescriber(const Annotations &annotations, output::Quotations &quotations, Sema &sema)
    : annotations(annotations), sema(sema), target(targetOf(sema.getASTContext())), quotations(quotations),
      fusions(sema.getASTContext(), spellsFusing(annotations, sema.getASTContext())) {}

RegionSyntax SiteDescriber::syntaxOf(const FunctionDecl &function, std::vector<const Stmt *> statements) {
  return {&function, std::move(statements), {}, &quotations, &fusions};
}

SiteSyntax SiteDescriber::describe(const CandidateSite &candidate) {
  const SourceManager &sources = sema.getSourceManager();
  const Location where = locate(sources, candidate.span.begin);
  std::vector<RegionSyntax> instantiations;
  std::vector<const FunctionDecl *> functions;
  std::vector<const Stmt *> code;
  MovedStatements moved;
  std::optional<Diagnostic> obstacle;
  const Stmt *first = nullptr;
  for (const Tree *tree : candidate.trees) {
    std::vector<const Stmt *> statements = statementsIn(*tree, candidate.span);
    if (statements.empty()) throw Refusal(where, "the stages of this region lie in different files");
    checkReplaceable(annotations, *tree, candidate.span, statements);
    first = statements.front();
    if (tree->function.isDependentContext()) continue;
    std::vector<SourceSpan> declarations;
    try {
      declarations = hoistDeclarations(*tree, candidate.span, statements);
    } catch (const Refusal &refusal) {
      obstacle = refusal.diagnostic;
    }
    const std::vector<SourceSpan> releases = deferReleases(*tree, candidate.span, statements);
    if (!functions.empty() && (declarations != moved.declarations || releases != moved.releases))
      throw Refusal(where, "a declaration between these stages can move before them in only some instantiations; "
                           "declare it before the first stage");
    functions.push_back(&tree->function);
    llvm::append_range(code, statements);
    RegionSyntax &syntax = instantiations.emplace_back(syntaxOf(tree->function, std::move(statements)));
    addOwnPragmas(annotations, *tree, candidate.lines, syntax);
    moved = {declarations, releases};
    for (const SourceSpan &declaration : declarations) moved.trials.push_back(trialOf(*tree, syntax, declaration));
  }
  Site site = describeText(annotations, *candidate.trees.front(), candidate.span, first, moved,
                           fusions.editsIn(code, sources.getFileID(candidate.span.begin)));
  return {std::move(site), candidate.span, std::move(instantiations), selectorsOf(functions, candidate.span.begin),
          obstacle};
}

SiteSyntax SiteDescriber::describeWithAuto(const CandidateSite &candidate, const Location &anchor) {
  SiteSyntax whole = describe(candidate);
  for (RegionSyntax &syntax : whole.instantiations) {
    const Stmt *subject = syntax.statements.size() == 1 ? loopUnder(syntax.statements.front()) : nullptr;
    syntax.pragmas[subject].emplace_back().directives = {{.name = "auto", .location = anchor}};
  }
  return whole;
}

std::optional<Diagnostic> refusalOf(const Location &site, const std::function<void()> &work) {
  const llvm::PrettyStackTraceFormat trace("%s:%u:%u: Loopweave was working on the region that starts here",
                                           site.file.c_str(), site.line, site.column);
  try {
    resetIslBudget();
    work();
    return std::nullopt;
  } catch (const Refusal &refusal) {
    return refusal.diagnostic;
  } catch (const isl::exception &error) {
    return Diagnostic{site,
                      islBudgetSpent()
                          ? "this region is past the limit on isl operations; give it fewer stages or simpler bounds"
                          : std::string("isl cannot model this region: ") + error.what()};
  }
}

} // namespace loopweave
