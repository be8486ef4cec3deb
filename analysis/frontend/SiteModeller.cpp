#include "analysis/frontend/SiteModeller.h"

#include "analysis/frontend/site/Extent.h"
#include "analysis/frontend/site/SiteText.h"
#include "analysis/frontend/walk/BuildRegion.h"
#include "analysis/model/Names.h"
#include "analysis/model/Vocabulary.h"
#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopweave {
namespace {

using namespace sites;
using Statements = std::vector<const Stmt *>;

Statements statementsOf(const Stmt *body) {
  const auto *braces = dyn_cast<CompoundStmt>(skipPragmas(body));
  return braces ? Statements(braces->body_begin(), braces->body_end()) : Statements{body};
}

/// The lists of statements just inside a block, a loop or an `if`.
std::vector<Statements> bodiesOf(const ASTContext &context, const Stmt *statement) {
  statement = skipPragmas(statement);
  if (isa<CompoundStmt>(statement)) return {statementsOf(statement)};
  if (isLoop(statement)) return {statementsOf(partsOfLoop(context, statement).body)};
  std::vector<Statements> bodies;
  if (const auto *choice = dyn_cast<IfStmt>(statement); choice && !choice->isConstexpr() && !choice->isConsteval())
    for (const Stmt *branch : {choice->getThen(), choice->getElse()})
      if (branch) bodies.push_back(statementsOf(branch));
  return bodies;
}

/// What it declares holds for any part of a region if it holds for the whole.
bool holdsInside(const Directive &directive) {
  return llvm::is_contained({"approximate", "assume", "disjoint", "harmless", "reassociate"}, directive.name);
}

/// It means the same on the body of the statement, since it names what it acts on, and that is not the statement.
bool canMoveInside(const Directive &directive, const Stmt *statement) {
  if (onlyDeclares(directive.name)) return holdsInside(directive);
  const VarDecl *counter = counterOf(skipPragmas(statement));
  const auto isOwnLoop = [&](const Argument &argument) {
    return counter && (argument.text == nameOfLoop(*counter) || argument.text.ends_with("." + nameOfLoop(*counter)));
  };
  return !offloads(directive) && llvm::any_of(directive.arguments, std::mem_fn(&Argument::isName)) &&
         llvm::none_of(directive.arguments, isOwnLoop);
}

/// What `auto` takes along to a part whose text has these names.
PragmaSyntax autoForPart(PragmaSyntax line, const std::set<std::string> &names) {
  for (Directive &directive : line.directives) {
    if (directive.name != "reassociate" && directive.name != "disjoint") continue;
    const std::size_t dropped = std::erase_if(directive.arguments, [&](const Argument &argument) {
      return !std::ranges::includes(names, identifiersIn(argument.text));
    });
    // With one name it would promise more.
    if (directive.name == "disjoint" && dropped > 0 && directive.arguments.size() == 1) directive.arguments.clear();
  }
  std::erase_if(line.directives, [](const Directive &directive) {
    return directive.name != "auto" &&
           (!holdsInside(directive) || (directive.arguments.empty() && directive.name != "approximate"));
  });
  return line;
}

/// An effect stands in a loop that has no other inside, which leaves nothing to schedule there.
bool hasEffectInInnermostLoop(const Region &region) {
  return llvm::any_of(region.statements, [&](const Statement &statement) {
    const auto isDeeper = [&](const Statement &other) {
      return other.loops.size() > statement.loops.size() && llvm::is_contained(other.loops, statement.loops.back());
    };
    return !statement.effects.empty() && !statement.loops.empty() && llvm::none_of(region.statements, isDeeper);
  });
}

} // namespace

void SiteModeller::run(const SiteSyntax &whole) {
  const std::optional<Diagnostic> obstacle = deliver(whole);
  if (!obstacle) return;
  const RegionSyntax &syntax = whole.instantiations.front();
  const bool isOnAll = syntax.pragmas.size() == 1 && syntax.pragmas.contains(nullptr);
  const bool isOnOne = syntax.pragmas.size() == 1 && syntax.statements.size() == 1;
  const bool wentInside = syntax.leavesAllToAuto() ? (isOnOne ? spreadAutoInside(whole, syntax.statements[0])
                                                              : isOnAll && spreadAuto(whole, syntax.statements))
                                                   : isOnOne && moveInside(whole, syntax.statements[0]);
  if (!wentInside) throw Refusal(*obstacle);
  for (const PragmaLine &line : annotations.lines)
    if (whole.span.contains(annotations.spanOf(line))) found(spentPragma(annotations, sema.getASTContext(), line));
}

Site SiteModeller::withRegions(const SiteSyntax &syntax, std::vector<Region> regions) const {
  Site site = syntax.site;
  site.regions = std::move(regions);
  for (const auto &[region, instantiation, selector] :
       llvm::zip(site.regions, syntax.instantiations, syntax.selectors)) {
    region.selector = selector;
    region.isInTemplate =
        instantiation.function->getTemplateInstantiationPattern() || isLambdaCallOperator(instantiation.function);
  }
  return site;
}

/// Returns why the site has no model, if it has none. A schedule that is refused throws.
std::optional<Diagnostic> SiteModeller::deliver(const SiteSyntax &syntax) {
  std::vector<Region> regions;
  try {
    for (const RegionSyntax &instantiation : syntax.instantiations)
      regions.push_back(buildRegion(sema, instantiation, target));
  } catch (const Refusal &refusal) {
    return deliverAssumingMore(syntax) ? std::nullopt : std::optional(refusal.diagnostic);
  } catch (const isl::exception &) {
    if (!islBudgetSpent() || !syntax.instantiations.front().leavesAllToAuto()) throw;
    return Diagnostic{syntax.site.range.begin, "their model is past the limit on isl operations"};
  }
  // `auto` would not refuse such loops, but leave them alone.
  if (llvm::any_of(regions, hasEffectInInnermostLoop) && syntax.instantiations.front().leavesAllToAuto() &&
      deliverAssumingMore(syntax))
    return std::nullopt;
  try {
    found(withRegions(syntax, std::move(regions)));
  } catch (const Refusal &) {
    if (!deliverAssumingMore(syntax)) throw;
  }
  return std::nullopt;
}

bool SiteModeller::deliverAssumingMore(const SiteSyntax &syntax) {
  try {
    std::vector<Region> regions;
    bool assumesMore = false;
    for (const RegionSyntax &instantiation : syntax.instantiations) {
      resetIslBudget();
      std::optional<Region> region = buildRegionAssumingMore(sema, instantiation, target);
      assumesMore |= region.has_value();
      if (!region && syntax.instantiations.size() == 1) return false;
      regions.push_back(region ? std::move(*region) : buildRegion(sema, instantiation, target));
    }
    if (assumesMore) found(withRegions(syntax, std::move(regions)));
    return assumesMore;
  } catch (const Refusal &) {
    return false;
  } catch (const isl::exception &) {
    if (!islBudgetSpent()) throw;
    return false;
  }
}

/// Gives some statements inside the site its pragmas. Otherwise as `deliver`.
std::optional<Diagnostic> SiteModeller::deliverPart(const SiteSyntax &whole, const Statements &part) {
  const ASTContext &context = sema.getASTContext();
  SiteSyntax inner;
  try {
    inner = describe({requireSpan(context, part.front()).begin, requireSpan(context, part.back()).end});
  } catch (const Refusal &refusal) {
    return refusal.diagnostic;
  }
  const std::set<std::string> names = identifiersIn(inner.site.original);
  for (const auto &[own, outer] : llvm::zip(inner.instantiations, whole.instantiations))
    for (const PragmaSyntax &line : outer.pragmas.begin()->second)
      if (PragmaSyntax taken = outer.leavesAllToAuto() ? autoForPart(line, names) : line; !taken.directives.empty())
        own.pragmas[nullptr].push_back(std::move(taken));
  resetIslBudget();
  return deliver(inner);
}

/// Applies the directives to the one body of the statement that has loops, or further inside. Returns whether it could.
bool SiteModeller::moveInside(const SiteSyntax &whole, const Stmt *statement) {
  std::vector<Statements> bodies;
  for (const Statements &body : bodiesOf(sema.getASTContext(), statement))
    if (Statements loops = trimmedToLoops(body); !loops.empty()) bodies.push_back(std::move(loops));
  const auto canMove = [&](const Directive *directive) { return canMoveInside(*directive, statement); };
  if (bodies.size() != 1 || !llvm::all_of(whole.instantiations.front().directives(), canMove)) return false;
  return !deliverPart(whole, bodies[0]) || (bodies[0].size() == 1 && moveInside(whole, bodies[0][0]));
}

/// Makes a site of each longest run of these statements that has a model. Returns whether there is any.
bool SiteModeller::spreadAuto(const SiteSyntax &whole, Statements part) {
  part = trimmedToLoops(part);
  if (part.empty()) return false;
  std::optional<Diagnostic> obstacle;
  try {
    obstacle = deliverPart(whole, part);
  } catch (const Refusal &refusal) {
    obstacle = refusal.diagnostic;
  }
  if (!obstacle) return true;
  if (part.size() == 1) return spreadAutoInside(whole, part[0]);
  const auto isAtObstacle = [&](const Stmt *statement) {
    const std::optional<SourceSpan> span = statementSpan(sema.getASTContext(), statement);
    const Edit range = span ? editOf(sema.getASTContext(), *span) : Edit();
    const Location &at = obstacle->location;
    return span && range.begin.file == at.file && range.begin.offset <= at.offset &&
           at.offset < range.begin.offset + range.length;
  };
  auto culprit = llvm::find_if(part, isAtObstacle);
  if (culprit == part.end()) culprit = part.begin();
  bool any = false;
  for (const Statements &run :
       {Statements(part.begin(), culprit), Statements{*culprit}, Statements(culprit + 1, part.end())})
    any |= spreadAuto(whole, run);
  return any;
}

bool SiteModeller::spreadAutoInside(const SiteSyntax &whole, const Stmt *statement) {
  bool any = false;
  for (const Statements &body : bodiesOf(sema.getASTContext(), statement)) any |= spreadAuto(whole, body);
  return any;
}

} // namespace loopweave
