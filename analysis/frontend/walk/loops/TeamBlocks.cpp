#include "analysis/frontend/walk/loops/TeamBlocks.h"

#include "analysis/frontend/ast/Uses.h"
#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/frontend/walk/values/PlaceText.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

std::pair<int, unsigned> keyOf(const Draft &draft) { return {draft.frame, draft.statement.code.location.offset}; }

bool declares(const Stmt *code, const VarDecl *variable) {
  return findNode(code, [&](const Stmt *node) {
    return isa<DeclStmt>(node) && llvm::is_contained(cast<DeclStmt>(node)->decls(), variable);
  });
}

/// What the construct changes, other than in a copy that ends with it or that it hands to all threads.
std::set<const VarDecl *> leftChangedBy(const OMPExecutableDirective &construct) {
  std::set<const VarDecl *> changed = modifiedIn(construct.getRawStmt()), copied = privatesOf(construct);
  copied.merge(countersOf(construct));
  copied.merge(listedIn<OMPCopyprivateClause>(construct));
  std::erase_if(changed, [&](const VarDecl *variable) {
    return copied.contains(variable) || declares(construct.getRawStmt(), variable);
  });
  return changed;
}

/// No lambda, pointer or reference leads to it.
bool hasOneName(const VarDecl &variable) {
  if (!variable.hasLocalStorage() || variable.getType()->isReferenceType()) return false;
  const CodeTree &tree = CodeTree::of(*cast<Decl>(variable.getDeclContext()));
  return llvm::none_of(usesOf(tree, variable, false), [&](const VariableUse &use) {
    return tree.isInLambda(use.reference) ||
           (use.kind == VariableUse::Kind::Escape && (!use.madeConst || !isa<CallExpr>(use.operation)));
  });
}

/// It is a reduction of locals that only the block's own `omp for` loops use, each of which can then have the clause.
bool reducesOnlyInLoops(const OMPClause &clause, const OMPExecutableDirective &team) {
  const auto *reduction = dyn_cast<OMPReductionClause>(&clause);
  return reduction && llvm::all_of(reduction->varlist(), [&](const Expr *item) {
           const VarDecl *variable = isa<DeclRefExpr>(item) ? variableOf(item) : nullptr;
           bool isOutside = !variable || !hasOneName(*variable) || !variablesIn(team.getRawStmt()).contains(variable);
           forEachNode(team.getRawStmt(), [&](const Stmt *node) {
             const auto *loop = dyn_cast<OMPExecutableDirective>(node);
             if (isa<OMPForDirective, OMPForSimdDirective>(node)) {
               isOutside |= llvm::any_of(loop->clauses(), [&](const OMPClause *own) {
                 return llvm::any_of(own->children(),
                                     [&](const Stmt *part) { return part && variablesIn(part).contains(variable); });
               });
               return false;
             }
             isOutside |= isa<DeclRefExpr>(node) && variableOf(node) == variable;
             return true;
           });
           return !isOutside;
         });
}

} // namespace

TeamBlocks::TeamBlocks(Walker &walker)
    : memory(walker.evaluator.memory), point(walker.evaluator.point), stack(walker.evaluator.stack),
      recorder(walker.evaluator.recorder), environment(walker.evaluator.environment), outline(walker.outline),
      scope(walker.scope), drafter(walker.drafter), blocks(walker.blocks), openmp(walker.openmp) {}

void TeamBlocks::walk(const OMPExecutableDirective &directive) {
  const bool startsTeam = isa<OMPParallelDirective>(directive);
  if (point.inUsersThreads || startsTeam == (scope.team != nullptr))
    drafter.leaf({&directive}); // The evaluator refuses it by name.
  else if (startsTeam)
    walkTeam(directive);
  else if (!isa<OMPBarrierDirective>(directive))
    walkSingle(directive);
}

void TeamBlocks::walkTeam(const OMPExecutableDirective &directive) {
  const llvm::SaveAndRestore outerScope(scope);
  scope.team = &directive;
  for (const OMPClause *clause : directive.clauses())
    if (isa<OMPNumThreadsClause, OMPProcBindClause, OMPIfClause>(clause))
      openmp.keepClause(directive, *clause, scope.teamClauses);
    else if (!isa<OMPPrivateClause, OMPFirstprivateClause, OMPSharedClause, OMPDefaultClause>(clause) &&
             !reducesOnlyInLoops(*clause, directive))
      openmp.refuseLostClause(directive, *clause);
  const std::size_t first = outline.drafts.size();
  walkBody(directive);
  for (const Draft &draft : llvm::drop_begin(outline.drafts, first)) checkReplicated(draft);
}

void TeamBlocks::walkSingle(const OMPExecutableDirective &directive) {
  for (const OMPClause *clause : directive.clauses())
    if (!isa<OMPPrivateClause, OMPFirstprivateClause, OMPCopyprivateClause, OMPNowaitClause>(clause))
      openmp.refuseLostClause(directive, *clause);
  if (const Stmt *call = findQuestionToTeam(directive.getRawStmt()))
    recorder.refuse(call, "this call may ask about its team, and the new loops would make it outside one");
  if (const Stmt *wait = findWait(directive.getRawStmt()))
    recorder.refuse(wait, "one thread may wait here for the others, which the new loops would not start until later");
  checkOwnVariables(directive);
  const std::size_t first = outline.drafts.size();
  walkBody(directive);
  for (const Draft &draft : llvm::drop_begin(outline.drafts, first)) singles.insert(keyOf(draft));
}

void TeamBlocks::walkBody(const OMPExecutableDirective &directive) {
  const auto copies = environment.scopeOfCopies();
  const std::map<int, Value> restored = openmp.privatize(directive, directive.getRawStmt());
  blocks.body(directive.getRawStmt(), false);
  for (const auto &[object, value] : restored) point.flow.values[object] = value;
}

/// What every thread runs may only work out values of its own, which are then the same on all.
void TeamBlocks::checkReplicated(const Draft &draft) {
  const Statement &statement = draft.statement;
  const auto isShared = [&](int loop) {
    const std::optional<InheritedOpenMP> &clauses = outline.loops[loop].loop.openmp;
    return clauses && clauses->parallel;
  };
  if (llvm::any_of(statement.loops, isShared) || singles.contains(keyOf(draft))) return;
  const auto refuse = [&](const Location &at, const std::string &what) {
    recorder.refuse({at,
                     "each thread of the 'omp parallel' block runs " + what + ", and the new loops would run it once",
                     {{memory.source.locate(scope.team), "put the pragma inside this block"}}});
  };
  if (!statement.effects.empty()) refuse(statement.effects[0].location, statement.effects[0].description);
  if (!statement.hostOnly.empty()) refuse(statement.hostOnly[0].location, statement.hostOnly[0].description);
  if (statement.callsHarmless) refuse(statement.code.location, "this call");
  for (const Touch &touch : draft.touches)
    if (const Object &object = memory[touch.place.object]; touch.isWrite && !object.isInside() && !object.isPrivateCopy)
      refuse(memory.source.locate(touch.anchor), "this store to '" + namesOf(memory, touch.place).front() + "'");
}

/// The threads' own variables differ after such a construct, so only one that sets them anew may use them.
void TeamBlocks::checkOwnVariables(const OMPExecutableDirective &construct) {
  const bool isInBlock = findNode(scope.team, [&](const Stmt *node) { return node == &construct; });
  const Stmt *around = isInBlock ? scope.team->getRawStmt() : stack.top().function->getBody();
  std::set<const VarDecl *> own = leftChangedBy(construct);
  std::erase_if(own, [&](const VarDecl *variable) {
    return isInBlock ? !declares(around, variable) && !privatesOf(*scope.team).contains(variable)
                     : !variable->hasLocalStorage() || variable->getType()->isReferenceType();
  });
  const std::function<void(const Stmt *, const std::set<const VarDecl *> &)> check = [&](const Stmt *code,
                                                                                         const auto &watched) {
    forEachNode(code, [&](const Stmt *node) {
      if (const auto *other = dyn_cast<OMPExecutableDirective>(node); other && !other->isStandaloneDirective()) {
        std::set<const VarDecl *> rest = watched;
        for (const VarDecl *variable : modifiedIn(other->getRawStmt())) rest.erase(variable);
        check(other->getRawStmt(), rest);
        return false;
      }
      if (isa<DeclRefExpr>(node) && watched.contains(variableOf(node)))
        recorder.refuse(node,
                        "each thread has a '" + variableOf(node)->getNameAsString() +
                            "' of its own, and they may differ here",
                        {{memory.source.locate(&construct), "this construct changes it"}});
      return true;
    });
  };
  check(around, own);
}

} // namespace loopweave::walk
