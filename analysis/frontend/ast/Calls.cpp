#include "analysis/frontend/ast/Calls.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace loopweave::ast {

CallOperands splitCall(const Expr *expression) {
  if (const auto *construction = dyn_cast<CXXConstructExpr>(expression))
    return {construction->getConstructor(), nullptr, {construction->arg_begin(), construction->arg_end()}};
  const auto *call = cast<CallExpr>(expression);
  CallOperands parts = {call->getDirectCallee(), nullptr, {call->arg_begin(), call->arg_end()}};
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(parts.callee);
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(call)) {
    parts.object = member->getImplicitObjectArgument();
  } else if (method && !method->isExplicitObjectMemberFunction() && isa<CXXOperatorCallExpr>(call)) {
    parts.object = parts.arguments.front();
    parts.arguments.erase(parts.arguments.begin());
  }
  return parts;
}

const Expr *activeObjectOfStatic(const CallExpr *call) {
  const auto *member = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParenImpCasts());
  const auto *method = member ? dyn_cast<CXXMethodDecl>(member->getMemberDecl()) : nullptr;
  return method && method->isStatic() && member->getBase()->HasSideEffects(method->getASTContext()) ? member->getBase()
                                                                                                    : nullptr;
}

QualType classOf(const Expr *object) {
  return object->getType()->isPointerType() ? object->getType()->getPointeeType() : object->getType();
}

} // namespace loopweave::ast
