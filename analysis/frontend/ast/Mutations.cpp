#include "analysis/frontend/ast/Mutations.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Types.h"
#include "analysis/frontend/ast/Uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::ast {
namespace {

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
  const CodeTree tree(statement);
  std::vector<QualType> exposed;      // The statement itself may change what has one of these types.
  std::set<const Expr *> unprotected; // Arguments that the callee may change although they are const there.
  for (const Stmt *node : tree.nodes) {
    if (const QualType type = unprotectedBy(node); !type.isNull()) exposed.push_back(type);
    const auto *call = dyn_cast<CallExpr>(node);
    if (std::set<const FunctionDecl *> seen; call && castsConstAway(call->getDirectCallee(), seen)) {
      unprotected.insert(call->arg_begin(), call->arg_end());
      unprotected.insert(splitCall(call).object);
    }
  }
  const auto protects = [&](const CastExpr *view) {
    return view && !unprotected.contains(view) && !llvm::is_contained(exposed, view->getType().getCanonicalType()) &&
           !hasMutableMembers(view->getType());
  };
  std::set<const VarDecl *> modified;
  for (const Stmt *node : tree.nodes) {
    if (node == until) break;
    const auto *reference = dyn_cast<DeclRefExpr>(node);
    const VarDecl *variable = variableOf(reference);
    if (!variable || reference->isNonOdrUse() == NOUR_Unevaluated ||
        variable->getType().isConstant(variable->getASTContext()))
      continue;
    if (const VariableUse use = useAt(tree, *reference, false); !use.onlyLooks() && !protects(use.madeConst))
      modified.insert(variable);
  }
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
