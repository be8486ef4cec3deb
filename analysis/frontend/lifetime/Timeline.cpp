#include "analysis/frontend/lifetime/Timeline.h"

#include "analysis/frontend/lifetime/Motion.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::sites {
namespace {

const Stmt *bodyOfLoop(const Stmt *loop) {
  return isa<DoStmt>(loop) ? childrenOf(loop).front() : childrenOf(loop).back();
}

template <class Clause> bool listsVariable(const OMPExecutableDirective &directive, const VarDecl &variable) {
  return llvm::any_of(directive.getClausesOfKind<Clause>(), [&](const Clause *clause) {
    return llvm::any_of(clause->varlist(),
                        [&](const Expr *item) { return item->getReferencedDeclOfCallee() == &variable; });
  });
}

} // namespace

Timeline::Timeline(const Tree &tree, const RegionSyntax &region, const VarDecl &variable)
    : tree(tree), region(region), variable(variable), declaration(tree.declarationOf(&variable)),
      start(tree.first(region.statements.front())), end(tree.last(region.statements.back())) {
  for (const Stmt *ancestor : tree.ancestors(region.statements.front()))
    if (isLoop(ancestor) && !(declaration && tree.holds(bodyOfLoop(ancestor), declaration))) cycle = ancestor;
  for (const Stmt *node : tree.nodes) {
    const auto *jump = dyn_cast<GotoStmt>(node);
    const bool goesBack =
        jump && tree.first(jump->getLabel()->getStmt()) < tree.first(jump) && !isInRegion(jump->getLabel()->getStmt());
    const bool returnsTwice = roleOf(node) == Role::ReturnsTwice;
    if (goesBack || returnsTwice || isa<IndirectGotoStmt>(node)) cycle = tree.function.getBody();
  }
}

bool Timeline::isInRegion(const Stmt *node) const {
  return llvm::any_of(region.statements, [&](const Stmt *statement) { return tree.holds(statement, node); });
}

bool Timeline::mayPrecede(const Stmt *node) const {
  return tree.first(node) < end || (cycle && tree.holds(cycle, node));
}

bool Timeline::mayFollow(const Stmt *node) const {
  return tree.first(node) >= end || (cycle && tree.holds(cycle, node));
}

bool Timeline::isHoisted() const { return declaration && tree.first(declaration) > start; }

const VarDecl *Timeline::viewAround(const Stmt *node) const {
  if (!declaration || tree.first(node) >= start) return nullptr;
  const std::vector<const Stmt *> around = tree.ancestors(node);
  const auto found =
      llvm::find_if(around, [&](const Stmt *one) { return tree.parent(one) == tree.parent(declaration); });
  const auto *statement = found == around.end() ? nullptr : dyn_cast<DeclStmt>(*found);
  const auto *view = statement && statement->isSingleDecl() ? dyn_cast<VarDecl>(statement->getSingleDecl()) : nullptr;
  if (!view || view == &variable || view->getKind() != Decl::Var || !view->hasLocalStorage() || !view->hasInit() ||
      view->hasAttrs() || view->getType()->isArithmeticType() || view->getType().isDestructedType() ||
      tree.isInLambda(node) != isa<LambdaExpr>(view->getInit()->IgnoreUnlessSpelledInSource()) ||
      !meansTheSameAcross(tree, statement, {}))
    return nullptr;
  const auto isCopied = [&](const LambdaCapture &capture) {
    return capture.capturesVariable() && capture.getCapturedVar() == &variable &&
           capture.getCaptureKind() == LCK_ByCopy && !variable.getType()->isPointerType();
  };
  const auto *lambda = dyn_cast<LambdaExpr>(view->getInit()->IgnoreUnlessSpelledInSource());
  if (lambda && llvm::any_of(lambda->captures(), isCopied)) return nullptr;
  const auto isUseOutside = [&](const Stmt *other) {
    return isa<DeclRefExpr>(other) && cast<DeclRefExpr>(other)->getDecl() == view && !isInRegion(other);
  };
  return llvm::any_of(tree.nodes, isUseOutside) || Timeline(tree, region, *view).hasUnseenMention() ? nullptr : view;
}

bool Timeline::isShared() const {
  for (const Stmt *ancestor : tree.ancestors(region.statements.front())) {
    const auto *directive = dyn_cast<OMPExecutableDirective>(ancestor);
    if (!directive) continue;
    if (declaration && tree.holds(ancestor, declaration)) return false;
    const bool isPrivate = listsVariable<OMPPrivateClause>(*directive, variable) ||
                           listsVariable<OMPFirstprivateClause>(*directive, variable);
    return !isPrivate || !variable.getType()->isArithmeticType();
  }
  return false;
}

std::vector<const Stmt *> Timeline::leadingStatements() const {
  const std::size_t from = declaration ? tree.last(declaration) : 0;
  // Declarations that are hoisted out of the region run before it.
  const std::size_t to = cycle ? std::max(tree.last(cycle), end) : end;
  std::vector<const Stmt *> statements = tree.between(from, to);
  if (!cycle) std::erase_if(statements, [&](const Stmt *statement) { return isInRegion(statement); });
  return statements;
}

Footprint Timeline::leadingCode() const {
  Footprint footprint;
  for (const Stmt *statement : leadingStatements()) footprint.add(statement);
  return footprint;
}

bool Timeline::isAnyHidden(const Footprint &used) const {
  for (std::size_t index = declaration ? tree.first(declaration) : 0; index < end; ++index) {
    const auto *statement = dyn_cast<DeclStmt>(tree.nodes[index]);
    if (!statement || !tree.holds(tree.parent(statement), region.statements.front())) continue;
    for (const Decl *declared : statement->decls()) {
      const auto *named = dyn_cast<NamedDecl>(declared);
      // Which names a type or a structured binding hides is not worth working out.
      if (named && (!isa<VarDecl>(named) || isa<DecompositionDecl>(named))) return true;
      if (named && llvm::any_of(used.referenced, [&](const NamedDecl *other) {
            return other != named && other->getDeclName() == named->getDeclName();
          }))
        return true;
    }
  }
  return false;
}

bool Timeline::hasUnseenMention() const {
  const ASTContext &context = tree.context;
  const SourceManager &sources = context.getSourceManager();
  const Stmt *scope = declaration ? tree.parent(declaration) : tree.function.getBody();
  const std::optional<SourceSpan> text = statementSpan(context, scope);
  const std::optional<SourceSpan> first = statementSpan(context, region.statements.front());
  const std::optional<SourceSpan> last = statementSpan(context, region.statements.back());
  if (!text || !first || !last) return true;

  std::set<SourceLocation> seen;
  const auto see = [&](SourceLocation location) { seen.insert(sources.getFileLoc(location)); };
  for (const Stmt *node : tree.within(scope)) {
    if (const auto *reference = dyn_cast<DeclRefExpr>(node)) see(reference->getLocation());
    if (const auto *member = dyn_cast<MemberExpr>(node)) see(member->getMemberLoc());
    if (const auto *statement = dyn_cast<DeclStmt>(node))
      for (const Decl *declared : statement->decls()) see(declared->getLocation());
    if (const auto *lambda = dyn_cast<LambdaExpr>(node))
      for (const ParmVarDecl *parameter : lambda->getCallOperator()->parameters()) see(parameter->getLocation());
    // This clause neither reads nor writes it. An array stays, since the clause has to find it.
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(node);
        directive && variable.getType()->isArithmeticType())
      for (const OMPPrivateClause *clause : directive->getClausesOfKind<OMPPrivateClause>())
        for (const Expr *item : clause->varlist()) see(item->getExprLoc());
  }
  const SourceLocation declared = sources.getFileLoc(variable.getLocation());
  return llvm::any_of(RawScan(context, *text).words, [&](const RawWord &word) {
    return word.text == variable.getName() && declared < word.location &&
           !SourceSpan{first->begin, last->end}.contains(word.location) && !seen.contains(word.location);
  });
}

} // namespace loopweave::sites
