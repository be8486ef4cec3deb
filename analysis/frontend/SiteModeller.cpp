#include "analysis/frontend/SiteModeller.h"

#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/site/Extent.h"
#include "analysis/frontend/site/SiteText.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"
#include "analysis/model/Relations.h"
#include "analysis/model/Vocabulary.h"
#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave {
namespace {

using namespace sites;
/// What it declares holds for any part of a region if it holds for the whole.
bool holdsInside(const Directive &directive) {
  return llvm::is_contained({"approximate", "assume", "disjoint", "harmless", "reassociate", "specialize"},
                            directive.name);
}

bool namesLoop(const Directive &directive, const VarDecl *counter) {
  return counter && !onlyDeclares(directive.name) && llvm::any_of(directive.arguments, [&](const Argument &argument) {
           return argument.text == nameOfLoop(*counter) || argument.text.ends_with("." + nameOfLoop(*counter));
         });
}

/// It means the same on the body of the statement, since it names what it acts on, and that is not the statement.
bool canMoveInside(const Directive &directive, const Stmt *statement) {
  if (onlyDeclares(directive.name)) return holdsInside(directive);
  return !offloads(directive) && llvm::any_of(directive.arguments, std::mem_fn(&Argument::isName)) &&
         !namesLoop(directive, counterOf(skipPragmas(statement)));
}

/// It needs several stages in one region.
bool relatesStages(const Directive *directive) {
  const auto namesStage = [](const Argument &argument) {
    return argument.isName && StringRef(argument.text).contains('.');
  };
  return llvm::is_contained({"fuse", "compute_at", "store_at", "inline", "skew", "stream"}, directive->name) ||
         (!onlyDeclares(directive->name) && llvm::any_of(directive->arguments, namesStage));
}

bool holdsLoopNamedBy(const std::vector<const Directive *> &directives, const Statements &part) {
  const auto isNamed = [&](const Stmt *node) {
    const VarDecl *counter = isLoop(node) ? counterOf(node) : nullptr;
    return llvm::any_of(directives, [&](const Directive *directive) { return namesLoop(*directive, counter); });
  };
  return llvm::any_of(part, [&](const Stmt *statement) { return findThroughCalls(statement, isNamed); });
}

bool holdsNest(const Stmt *statement) {
  return findThroughCalls(statement, [](const Stmt *node) {
    return isLoop(node) && findThroughCalls(node, [&](const Stmt *inner) { return inner != node && isLoop(inner); });
  });
}

/// What a line still says of a part whose text has these names.
PragmaSyntax lineForPart(PragmaSyntax line, const std::set<std::string> &names) {
  for (Directive &directive : line.directives) {
    if (directive.name != "reassociate" && directive.name != "disjoint") continue;
    const std::size_t dropped = std::erase_if(directive.arguments, [&](const Argument &argument) {
      return !std::ranges::includes(names, identifiersIn(argument.text));
    });
    // With one name it would promise more.
    if (directive.name == "disjoint" && dropped > 0 && directive.arguments.size() == 1) directive.arguments.clear();
  }
  std::erase_if(line.directives, [](const Directive &directive) {
    return onlyDeclares(directive.name) &&
           (!holdsInside(directive) || (directive.arguments.empty() && directive.name != "approximate"));
  });
  return line;
}

/// A part would not take the directive along, which would hide its fault.
bool blamesDeclaration(const RegionSyntax &syntax, const Diagnostic &why) {
  return llvm::any_of(syntax.directives(), [&](const Directive *directive) {
    return onlyDeclares(directive->name) && isBlamed(*directive, why);
  });
}

/// The names in some statements, and those in their callees that a directive could mean.
std::set<std::string> namesIn(const std::string &text, const Statements &statements) {
  std::set<std::string> names = identifiersIn(text);
  for (const Stmt *statement : statements)
    findThroughCalls(statement, [&](const Stmt *node) {
      if (const VarDecl *variable = variableOf(node); variable && !isa<ParmVarDecl>(variable))
        names.insert(variable->getNameAsString());
      if (const auto *member = dyn_cast<MemberExpr>(node)) names.insert(member->getMemberDecl()->getNameAsString());
      return false;
    });
  return names;
}

/// The loop under an `omp parallel for` that shares out no other. Any other statement as it is.
const Stmt *loopOnThreads(const Stmt *statement) {
  const auto *shared = dyn_cast<OMPParallelForDirective>(skipPragmas(statement));
  return shared && shared->getLoopsNumber() == 1 ? shared->getRawStmt() : statement;
}

/// The key of the lines that stand on all of the site, if it has such.
std::optional<const Stmt *> subjectOfAll(const RegionSyntax &syntax) {
  if (syntax.pragmas.contains(nullptr)) return nullptr;
  if (syntax.statements.size() != 1) return std::nullopt;
  const Stmt *subject = skipPragmas(loopOnThreads(syntax.statements[0]));
  return syntax.pragmas.contains(subject) ? std::optional(subject) : std::nullopt;
}

bool isInInnermostLoop(const Region &region, const Statement &statement) {
  return !statement.loops.empty() && llvm::none_of(region.statements, [&](const Statement &other) {
    return other.loops.size() > statement.loops.size() && llvm::is_contained(other.loops, statement.loops.back());
  });
}

/// That leaves nothing to schedule there.
bool hasEffectInInnermostLoop(const Region &region) {
  return llvm::any_of(region.statements, [&](const Statement &statement) {
    return !statement.effects.empty() && isInInnermostLoop(region, statement);
  });
}

bool hasUnboundedAccess(const Region &region) {
  return llvm::any_of(region.statements, [](const Statement &statement) {
    return llvm::any_of(statement.accesses,
                        [](const Access &access) { return !call(isl_set_is_bounded, access.cells.range().get()); });
  });
}

/// Each entry of a list that the guard scans serves a whole loop.
bool scansAreCheap(const Region &region) {
  return llvm::all_of(region.statements, [&](const Statement &statement) {
    return !isInInnermostLoop(region, statement) || llvm::all_of(statement.accesses, [&](const Access &access) {
      return !region.variables[access.variable].isScanned ||
             !call(isl_set_is_bounded,
                   access.cells.apply_range(access.cells.reverse()).deltas().project_out_all_params().get());
    });
  });
}

/// An array with so many stores to its faces, edges and corners that following its values would take long.
std::optional<Diagnostic> crowdedArray(const Region &region) {
  std::map<int, std::set<int>> writers; // Innermost loops, and lone statements by negative numbers.
  for (const auto &[index, statement] : llvm::enumerate(region.statements))
    for (const Access &access : statement.accesses) {
      const Variable &variable = region.variables[access.variable];
      if (!access.isWrite || variable.axes.size() < 2 || variable.localDepth >= 0) continue;
      const bool isLone =
          statement.loops.empty() || (!isInInnermostLoop(region, statement) && access.cells.range().is_singleton());
      std::set<int> &all = writers[access.variable];
      all.insert(isLone ? -1 - static_cast<int>(index) : statement.loops.back());
      if (std::ssize(all) > limits::AutoStores)
        return Diagnostic{statement.code.location, "more than " + std::to_string(limits::AutoStores) +
                                                       " loops and statements store to " + variable.name};
    }
  return std::nullopt;
}

/// A loop around others picks an array inside an element, as `layers[l].weights`. Such loops are most often short, and
/// inside them the array is a plain one.
std::optional<Diagnostic> arrayOfEachPass(const Region &region) {
  for (const Statement &statement : region.statements) {
    const int outer = count(statement.loops) - (statement.hasOwnLoop ? 0 : 1);
    if (outer < 1 || llvm::any_of(statement.loops, [&](int loop) { return region.loops[loop].openmp.has_value(); }))
      continue;
    for (const Access &access : statement.accesses) {
      if (region.variables[access.variable].rowMember.empty()) continue;
      const isl::map rows = keepOut(access.cells, 0, 1);
      if (keepIn(rows, 0, outer).is_single_valued() && !keepIn(rows, 0, 0).is_single_valued())
        return Diagnostic{access.location, "each iteration has another array for " + access.spelling};
    }
  }
  return std::nullopt;
}

} // namespace

/// Where the lines on all of a site have got to, on their way inside.
struct SiteModeller::Descent {
  const SiteSyntax &whole;
  std::vector<const Directive *> directives = {};
  bool isAuto = false;  ///< It may leave a part as it is.
  bool maySplit = true; ///< Each run of statements may be a site of its own.
  bool offloads = false;
  bool isInLoop = false;
  std::vector<SourceSpan> delivered = {};
};

void SiteModeller::run(const SiteSyntax &whole) {
  std::optional<Diagnostic> obstacle;
  try {
    obstacle = deliver(whole);
  } catch (const Refusal &refusal) {
    if (whole.instantiations.empty() || blamesDeclaration(whole.instantiations.front(), refusal.diagnostic)) throw;
    // Inside, what each pass of a loop picks anew is fixed, and the guard can test it.
    obstacle = refusal.diagnostic;
  }
  if (obstacle && !goInside(whole, *obstacle)) throw Refusal(*obstacle);
}

/// Returns whether the statements inside the site have taken over its pragmas.
bool SiteModeller::goInside(const SiteSyntax &whole, const Diagnostic &obstacle) {
  const RegionSyntax &syntax = whole.instantiations.front();
  const std::optional<const Stmt *> subject = subjectOfAll(syntax);
  if (!subject || !syntax.scheduledCallees.empty()) return false;
  Descent descent = {whole};
  for (const PragmaSyntax &line : syntax.pragmas.at(*subject))
    for (const Directive &directive : line.directives) descent.directives.push_back(&directive);
  descent.isAuto = mayStayAsItIs(descent.directives);
  descent.offloads = descent.isAuto && !leavesAllToAuto(descent.directives);
  descent.maySplit = llvm::none_of(syntax.directives(), relatesStages);
  if (descent.offloads)
    pending.emplace_back(obstacle).message.insert(
        0, "auto gpu offloads only parts of these loops, each with transfers of its own: ");
  const bool isOnOne = syntax.statements.size() == 1;
  if (!(isOnOne ? enter(descent, syntax.statements[0]) : spread(descent, syntax.statements)) ||
      descent.delivered.empty())
    return false;

  std::vector<const PragmaLine *> left;
  for (const PragmaLine &line : annotations.lines) {
    const SourceSpan span = annotations.spanOf(line);
    if (whole.span.contains(span) &&
        llvm::none_of(descent.delivered, [&](SourceSpan part) { return part.contains(span); }))
      left.push_back(&line);
  }
  const auto isSpent = [&](const Directive &directive) {
    const auto isSame = [&](const Directive *moved) { return moved->location.offset == directive.location.offset; };
    return llvm::any_of(descent.directives, isSame) || onlyDeclares(directive.name) || leavesAllToAuto({&directive});
  };
  if (!llvm::all_of(left, [&](const PragmaLine *line) { return llvm::all_of(line->parsed.directives, isSpent); }))
    return false;
  for (const PragmaLine *line : left) found(spentPragma(annotations, sema.getASTContext(), *line));
  return true;
}

Site SiteModeller::withRegions(const SiteSyntax &syntax, std::vector<Region> regions) const {
  Site site = syntax.site;
  site.regions = std::move(regions);
  llvm::append_range(site.warnings, pending);
  for (const auto &[region, instantiation, selector] :
       llvm::zip(site.regions, syntax.instantiations, syntax.selectors)) {
    region.selector = selector;
    region.isInTemplate =
        instantiation.function->getTemplateInstantiationPattern() || isLambdaCallOperator(instantiation.function);
  }
  return site;
}

std::optional<Diagnostic> SiteModeller::deliver(const SiteSyntax &syntax) {
  if (syntax.obstacle) return syntax.obstacle;
  for (const RegionSyntax &instantiation : syntax.instantiations)
    for (const Directive *directive : instantiation.directives())
      if (exempts({directive})) return Diagnostic{directive->location, "off keeps a part of this region as it is"};
  std::vector<Region> regions;
  bool hasUseForTests = false;
  try {
    for (const RegionSyntax &instantiation : syntax.instantiations)
      regions.push_back(buildRegion(sema, instantiation, target, &hasUseForTests));
  } catch (const Refusal &refusal) {
    return deliverAssumingMore(syntax, hasUseForTests) ? std::nullopt : std::optional(refusal.diagnostic);
  } catch (const isl::exception &) {
    if (!islBudgetSpent() || !syntax.instantiations.front().leavesAllToAuto()) throw;
    return Diagnostic{syntax.site.range.begin, "their model is past the limit on isl operations"};
  }
  if (!regions.empty() && syntax.instantiations.front().leavesAllToAuto()) {
    if (std::optional<Diagnostic> obstacle = crowdedArray(regions.front())) return obstacle;
    if (std::optional<Diagnostic> obstacle = arrayOfEachPass(regions.front())) return obstacle;
    // `auto` would not refuse such loops, but leave them alone.
    const bool mayBeStuck =
        llvm::any_of(regions, hasEffectInInnermostLoop) || llvm::any_of(regions, hasUnboundedAccess);
    if (mayBeStuck && deliverAssumingMore(syntax, hasUseForTests)) return std::nullopt;
  }
  const bool hasUseForScouts = llvm::any_of(regions, hasUnboundedAccess);
  try {
    found(withRegions(syntax, std::move(regions)));
  } catch (const Refusal &) {
    if (!deliverAssumingMore(syntax, hasUseForTests) && !(hasUseForScouts && deliverWith(syntax, Extra::Scouts))) throw;
  }
  return std::nullopt;
}

bool SiteModeller::deliverAssumingMore(const SiteSyntax &syntax, bool hasUseForTests) {
  return (hasUseForTests && deliverWith(syntax, Extra::Tests)) || deliverWith(syntax, Extra::Scans);
}

bool SiteModeller::deliverWith(const SiteSyntax &syntax, Extra extra) {
  try {
    std::vector<Region> regions;
    bool assumesMore = false;
    for (const RegionSyntax &instantiation : syntax.instantiations) {
      resetIslBudget();
      std::optional<Region> region = buildRegionAssumingMore(sema, instantiation, target, extra);
      if (region && instantiation.leavesAllToAuto() && (!scansAreCheap(*region) || arrayOfEachPass(*region)))
        return false;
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

/// Gives some statements inside the site its pragmas. Otherwise as `deliver`, but it throws no `Refusal`.
std::optional<Diagnostic> SiteModeller::deliverPart(Descent &descent, const Statements &part) {
  const ASTContext &context = sema.getASTContext();
  try {
    SiteSyntax inner = describe({requireSpan(context, part.front()).begin, requireSpan(context, part.back()).end});
    const std::set<std::string> names = namesIn(inner.site.original, part);
    for (const auto &[own, outer] : llvm::zip(inner.instantiations, descent.whole.instantiations))
      for (const PragmaSyntax &line : outer.pragmas.at(subjectOfAll(outer).value()))
        if (PragmaSyntax taken = lineForPart(line, names); !taken.directives.empty())
          own.pragmas[nullptr].push_back(std::move(taken));
    resetIslBudget();
    std::optional<Diagnostic> obstacle = deliver(inner);
    if (!obstacle) descent.delivered.push_back(inner.span), pending.clear();
    return obstacle;
  } catch (const Refusal &refusal) {
    return refusal.diagnostic;
  }
}

/// Makes a site of each longest run of these statements that has a model. Returns whether no directive is left
/// unserved.
bool SiteModeller::spread(Descent &descent, Statements part) {
  part = trimmedToLoops(part);
  if (part.empty() || (!descent.isAuto && descent.maySplit && !holdsLoopNamedBy(descent.directives, part))) return true;
  // A single loop may well be over one row, which is not worth its transfers.
  if (descent.offloads && descent.isInLoop && llvm::none_of(part, holdsNest)) return true;
  if (!descent.maySplit && !descent.delivered.empty()) return false;
  const std::optional<Diagnostic> obstacle = deliverPart(descent, part);
  if (!obstacle) return true;
  if (part.size() == 1) return enter(descent, part[0]);
  if (!descent.maySplit) return false;
  const auto isAtObstacle = [&](const Stmt *statement) {
    const std::optional<SourceSpan> span = statementSpan(sema.getASTContext(), statement);
    const Edit range = span ? editOf(sema.getASTContext(), *span) : Edit();
    const auto holds = [&](const Location &at) {
      return span && range.begin.file == at.file && range.begin.offset <= at.offset &&
             at.offset < range.begin.offset + range.length;
    };
    // What a device cannot do is refused at the directive.
    return holds(obstacle->location) ||
           (descent.offloads && !obstacle->notes.empty() && holds(obstacle->notes[0].location));
  };
  auto culprit = llvm::find_if(part, isAtObstacle);
  if (culprit == part.end()) culprit = part.begin();
  return spread(descent, {part.begin(), culprit}) && spread(descent, {*culprit}) &&
         spread(descent, {culprit + 1, part.end()});
}

/// The same for the bodies of a statement that stays as it is.
bool SiteModeller::enter(Descent &descent, const Stmt *statement) {
  for (const Stmt *inner = statement; isWrapper(inner); inner = childrenOf(inner).back())
    if (exempts(annotations.directivesOn(inner))) return descent.isAuto;
  // `auto` would start threads inside the user's.
  if (!descent.isAuto) statement = loopOnThreads(statement);
  const std::vector<Statements> bodies = bodiesOf(sema.getASTContext(), statement);
  const auto canMove = [&](const Directive *directive) { return canMoveInside(*directive, statement); };
  if (!descent.isAuto && (bodies.empty() || !llvm::all_of(descent.directives, canMove))) return false;
  const llvm::SaveAndRestore inLoop(descent.isInLoop, descent.isInLoop || isLoop(skipPragmas(statement)));
  return llvm::all_of(bodies, [&](const Statements &body) { return spread(descent, body); });
}

} // namespace loopweave
