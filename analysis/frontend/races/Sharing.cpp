#include "analysis/frontend/races/Sharing.h"

#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/OpenMP.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::races {

using namespace sites;

namespace {

std::optional<std::int64_t> valueOf(const ASTContext &context, const Expr *expression) {
  const auto value = expression->getIntegerConstantExpr(context);
  return value ? value->tryExtValue() : std::nullopt;
}

} // namespace

Sharing::Sharing(const Tree &tree, const OMPLoopDirective &directive)
    : tree(tree), directive(directive), loop(directive.getRawStmt()->IgnoreContainers(/*IgnoreCaptured=*/true)),
      body(directive.getBody()), copied(countersOf(directive)) {
  std::vector<const Stmt *> around = tree.ancestors(&directive);
  around.insert(around.begin(), &directive);
  for (const Stmt *node : around) {
    const auto *each = dyn_cast<OMPExecutableDirective>(node);
    if (!each || team) continue;
    if (isOpenMPParallelDirective(each->getDirectiveKind())) team = each;
    for (const OMPClause *clause : each->clauses())
      if (!isa<OMPSharedClause, OMPScheduleClause, OMPNumThreadsClause, OMPAlignedClause>(clause))
        for (const Stmt *item : clause->children()) {
          while (const auto *section = dyn_cast_or_null<ArraySectionExpr>(item))
            item = section->getBase()->IgnoreParenImpCasts();
          copied.merge(variablesIn(item));
        }
  }
}

/// One call of unseen code that gives a value is taken for a computation, since a lock needs two.
bool Sharing::mayTakeTurns() const {
  std::vector<const Stmt *> waits;
  forEachNode(loop, [&](const Stmt *node) {
    if (isa<CallExpr, CXXConstructExpr, WhileStmt, DoStmt>(node) && findWait(node)) waits.push_back(node);
    return true;
  });
  if (waits.size() != 1) return findWait(loop) != nullptr;
  const auto *call = dyn_cast<CallExpr>(waits.front());
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return !callee || callee->hasBody() || !call->getType()->isArithmeticType() ||
         !isa_and_nonnull<Expr>(tree.parent(call)) ||
         tree.context.getSourceManager().isInSystemHeader(callee->getLocation());
}

bool Sharing::mayHaveOneThread() const {
  const auto *threads = team ? team->getSingleClause<OMPNumThreadsClause>() : nullptr;
  return (team && team->hasClausesOfKind<OMPIfClause>()) ||
         (threads && valueOf(tree.context, threads->getNumThreads()) == 1);
}

bool Sharing::dealsOutEachIteration() const {
  if (!isa<OMPParallelForDirective, OMPParallelForSimdDirective, OMPForDirective, OMPForSimdDirective>(directive) ||
      directive.hasClausesOfKind<OMPOrderedClause>() || mayTakeTurns() || mayHaveOneThread())
    return false;
  const auto *schedule = directive.getSingleClause<OMPScheduleClause>();
  return !schedule || !schedule->getChunkSize() || valueOf(tree.context, schedule->getChunkSize()) == 1;
}

bool Sharing::isShared(const VarDecl &variable) const {
  if (copied.contains(&variable) || isOfEachThread(&variable)) return false;
  const DeclStmt *declaration = tree.declarationOf(&variable);
  return variable.hasGlobalStorage() || (team && !(declaration && tree.holds(team, declaration)));
}

bool Sharing::sharesElements() const {
  const auto differs = [&](const Stmt *node) {
    const QualType type = isa<Expr>(node) ? cast<Expr>(node)->getType() : QualType();
    return isOfEachThread(variableOf(node)) || isa<AtomicExpr>(node) || (!type.isNull() && type->isAtomicType()) ||
           (!team && isa<CXXThisExpr>(node));
  };
  if (findThroughCalls(loop, differs) || findQuestionToTeam(loop)) return false;
  // The model knows the clauses of the loop itself, and not what else each thread has of its own.
  return team == &directive || llvm::all_of(variablesIn(loop), [&](const VarDecl *variable) {
           const DeclStmt *declaration = tree.declarationOf(variable);
           return isShared(*variable) || (declaration && tree.holds(&directive, declaration)) ||
                  countersOf(directive).contains(variable) || variable->getType()->isRealFloatingType() ||
                  (variable->getType()->isScalarType() && setsFirst(body, variable));
         });
}

} // namespace loopweave::races
