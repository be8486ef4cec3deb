#include "analysis/frontend/ast/Mutations.h"

#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::ast {
namespace {

/// Follows an lvalue down to the variable that holds it, through members and the subscripts of true arrays.
const DeclRefExpr *holderOf(const Expr *lvalue) {
  while (true) {
    lvalue = lvalue->IgnoreParens();
    const auto *member = dyn_cast<MemberExpr>(lvalue);
    const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue);
    if (member && !member->isArrow())
      lvalue = member->getBase();
    else if (subscript && subscript->getBase()->IgnoreImpCasts()->getType()->isArrayType())
      lvalue = subscript->getBase()->IgnoreImpCasts();
    else
      return dyn_cast<DeclRefExpr>(lvalue);
  }
}

/// The type that a node casts `const` away from, or null.
QualType unprotectedBy(const Stmt *node) {
  const auto objectOf = [](const Expr *value) {
    const QualType type = value->getType();
    return value->isPRValue() && type->isPointerType() ? type->getPointeeType() : type;
  };
  const auto *cast = dyn_cast<ExplicitCastExpr>(node);
  if (!cast || !(cast->isGLValue() || cast->getType()->isPointerType()) || objectOf(cast).isConstQualified()) return {};
  const QualType from = objectOf(cast->getSubExprAsWritten());
  return from.isConstQualified() ? from.getCanonicalType() : QualType();
}

/// Whether the user's function, or one that it calls, casts `const` away.
bool castsConstAway(const FunctionDecl *function, std::set<const FunctionDecl *> &seen) {
  if (!function || !seen.insert(function).second ||
      function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation()))
    return false;
  return findNode(function->getBody(), [&](const Stmt *node) {
    const auto *call = dyn_cast<CallExpr>(node);
    return call ? castsConstAway(call->getDirectCallee(), seen) : !unprotectedBy(node).isNull();
  });
}

} // namespace

std::set<const VarDecl *> modifiedIn(const Stmt *statement, const Stmt *until) {
  bool reached = false;
  std::set<const DeclRefExpr *> reads;
  std::set<const Expr *> unprotected; // Arguments that the callee may change although they are const there.
  std::set<const VarDecl *> modified;
  const std::function<void(const Expr *)> markRead = [&](const Expr *lvalue) {
    if (const auto *choice = dyn_cast<ConditionalOperator>(lvalue->IgnoreParens())) {
      markRead(choice->getTrueExpr());
      markRead(choice->getFalseExpr());
    }
    reads.insert(holderOf(lvalue));
  };
  std::vector<QualType> exposed; // The statement itself may change what has one of these types.
  forEachNode(statement, [&](const Stmt *node) {
    if (const QualType type = unprotectedBy(node); !type.isNull()) exposed.push_back(type);
    return true;
  });
  forEachNode(statement, [&](const Stmt *node) {
    reached |= node == until;
    if (reached) return false;
    if (const auto *call = dyn_cast<CallExpr>(node)) {
      if (std::set<const FunctionDecl *> seen; castsConstAway(call->getDirectCallee(), seen)) {
        unprotected.insert(call->arg_begin(), call->arg_end());
        if (const auto *member = dyn_cast<CXXMemberCallExpr>(call))
          unprotected.insert(member->getImplicitObjectArgument());
      }
    } else if (const auto *cast = dyn_cast<CastExpr>(node)) {
      const CastKind kind = cast->getCastKind();
      const bool isProtected = cast->getType().isConstQualified() && !unprotected.contains(cast) &&
                               !llvm::is_contained(exposed, cast->getType().getCanonicalType()) &&
                               !hasMutableMembers(cast->getType());
      if (kind == CK_LValueToRValue || kind == CK_ToVoid || (kind == CK_NoOp && isProtected))
        markRead(cast->getSubExpr());
    } else if (const auto *range = dyn_cast<CXXForRangeStmt>(node)) {
      if (knownAs(range->getRangeInit()->getType()) == Known::Span) markRead(range->getRangeInit());
    } else if (const auto *lambda = dyn_cast<LambdaExpr>(node)) {
      // Its body shows what it does with its captures.
      for (const auto &[capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits()))
        if (value && !lambda->isInitCapture(&capture)) markRead(value);
    } else if (const auto *reference = dyn_cast<DeclRefExpr>(node)) {
      const VarDecl *variable = variableOf(reference);
      if (variable && !reads.contains(reference) && reference->isNonOdrUse() != NOUR_Unevaluated &&
          !variable->getType().isConstant(variable->getASTContext()))
        modified.insert(variable);
    }
    return true;
  });
  return modified;
}

static bool mentions(const Stmt *code, const VarDecl *variable) { return code && variablesIn(code).contains(variable); }

bool setsFirst(const Stmt *code, const VarDecl *variable) {
  const auto *assignment = dyn_cast<BinaryOperator>(code);
  if (assignment && assignment->getOpcode() == BO_Assign && variableOf(assignment->getLHS()) == variable)
    return !mentions(assignment->getRHS(), variable);
  if (const auto *choice = dyn_cast<IfStmt>(code); choice && !mentions(choice->getCond(), variable))
    return choice->getElse() && setsFirst(choice->getThen(), variable) && setsFirst(choice->getElse(), variable);
  if (isa<AbstractConditionalOperator, SwitchStmt>(code) || (assignment && assignment->isLogicalOp())) return false;
  if (const auto *directive = dyn_cast<OMPExecutableDirective>(code))
    return setsFirst(directive->getRawStmt(), variable);
  for (const Stmt *child : code->children())
    if (mentions(child, variable)) return setsFirst(child, variable);
  return false;
}

} // namespace loopweave::ast
