#include "analysis/frontend/walk/drafting/LoopFinder.h"
#include "analysis/frontend/ast/OpenMP.h"

#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {

LoopFinder::LoopFinder(Evaluator &evaluator)
    : memory(evaluator.memory), stack(evaluator.stack), calls(evaluator.calls) {}

bool LoopFinder::hasLoops(const Stmt *statement) {
  if (!statement) return false;
  statement = unwrap(statement);
  if (isForLoop(statement) || asLoopDirective(statement) || isPartOfTeamBlock(statement) ||
      memory.syntax.pragmas.contains(statement))
    return true;
  if (const auto *braces = dyn_cast<CompoundStmt>(statement))
    return std::ranges::any_of(braces->body(), [&](const Stmt *inner) { return hasLoops(inner); });
  if (const auto *choice = dyn_cast<IfStmt>(statement))
    return hasLoops(choice->getThen()) || hasLoops(choice->getElse());
  if (isLoop(statement)) return hasLoops(partsOfLoop(memory.context, statement).body);
  return stageBehind(statement) != nullptr;
}

const FunctionDecl *LoopFinder::stageBehind(const Stmt *statement) {
  const CallExpr *call = discardedCall(statement);
  return call && (call->getType()->isVoidType() || call->getType()->isScalarType() || call->isGLValue())
             ? calleeWithLoops(call)
             : nullptr;
}

const FunctionDecl *LoopFinder::calleeWithLoops(const CallExpr *call) {
  const FunctionDecl *callee = stack.definitionFor(call, call->getDirectCallee());
  if (!callee || calls.isDeclaredHarmless(*callee) ||
      memory.context.getSourceManager().isInSystemHeader(callee->getLocation()))
    return nullptr;
  // A function that is still being looked at counts as one without loops, which ends a recursion.
  if (functionsWithLoops.try_emplace(callee, false).second) functionsWithLoops[callee] = hasLoops(callee->getBody());
  return functionsWithLoops[callee] ? callee : nullptr;
}

const OMPExecutableDirective *asLoopDirective(const Stmt *statement) {
  return isa<OMPParallelForDirective, OMPParallelForSimdDirective, OMPForDirective, OMPForSimdDirective,
             OMPSimdDirective>(statement)
             ? cast<OMPExecutableDirective>(statement)
             : nullptr;
}

} // namespace loopweave::walk
