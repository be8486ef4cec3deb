#include "analysis/frontend/walk/state/CallStack.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

#include <clang/Basic/SourceManager.h>

#include <ranges>

using namespace clang;

namespace loopweave::walk {

CallStack::CallStack(Memory &memory, FixpointState &fixpoint)
    : memory(memory), fixpoint(fixpoint), context(memory.context), frames{{.function = memory.syntax.function}} {}

const FunctionDecl *CallStack::definitionFor(const CallExpr *call, const FunctionDecl *callee) {
  if (const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee); method && method->isVirtual() && call) {
    const auto *member = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParens());
    if (!member || !member->hasQualifier()) callee = method->getDevirtualizedMethod(splitCall(call).object, false);
  }
  if (call && activeObjectOfStatic(call)) return nullptr;
  const FunctionDecl *definition = nullptr;
  if (!callee || !callee->hasBody(definition) || !isa_and_nonnull<CompoundStmt>(definition->getBody())) return nullptr;
  const auto *method = dyn_cast<CXXMethodDecl>(definition);
  const bool keepsState = method && method->getParent()->isLambda() && method->isInstance() && !method->isConst();
  if (definition->isVariadic() || definition->isWeak() || keepsState || count(frames) > limits::CallDepth ||
      contains(frames | std::views::transform(&Frame::function), definition) || findWildGoto(definition->getBody()) ||
      findNode(definition->getBody(), llvm::IsaPred<AsmStmt>))
    return nullptr;
  return definition;
}

void CallStack::enter(const FunctionDecl *function, const Expr *call, Value self) {
  const int id = fixpoint.frames.try_emplace(nodeOf(call), count(fixpoint.frames) + 1).first->second;
  fixpoint.callees[id] = function;
  const bool isLibrary = frames.back().isLibrary || !isa<CallExpr>(call) ||
                         context.getSourceManager().isInSystemHeader(function->getLocation());
  frames.push_back({id, function, call, std::move(self), isLibrary});
}

} // namespace loopweave::walk
