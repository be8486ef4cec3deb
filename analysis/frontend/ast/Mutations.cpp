#include "analysis/frontend/ast/Mutations.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Types.h"
#include "analysis/frontend/ast/Uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclOpenMP.h>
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

/// What the clauses of a directive change: by their own meaning, and in their expressions.
std::set<const VarDecl *> modifiedByClauses(const OMPExecutableDirective &directive) {
  std::set<const VarDecl *> modified = listedIn<OMPLinearClause>(directive);
  modified.merge(listedIn<OMPReductionClause>(directive));
  modified.merge(listedIn<OMPLastprivateClause>(directive));
  modified.erase(nullptr);
  for (const OMPClause *clause : directive.clauses())
    for (const Stmt *value : clause->children()) {
      if (const auto *captured = dyn_cast_or_null<OMPCapturedExprDecl>(variableOf(value))) value = captured->getInit();
      if (value && !variableOf(value) && !isa<ArraySectionExpr>(value)) modified.merge(modifiedIn(value));
    }
  return modified;
}

} // namespace

std::set<const VarDecl *> modifiedIn(const Stmt *statement, const Stmt *until) {
  const CodeTree tree(statement);
  std::vector<QualType> exposed;      // The statement itself may change what has one of these types.
  std::set<const Expr *> unprotected; // Arguments that the callee may change although they are const there.
  for (const Stmt *node : tree.nodes) {
    if (const QualType type = unprotectedBy(node); !type.isNull()) exposed.push_back(type);
    const CallOperands call = isa<CallExpr, CXXConstructExpr>(node) ? splitCall(cast<Expr>(node)) : CallOperands();
    if (std::set<const FunctionDecl *> seen; castsConstAway(call.callee, seen)) {
      unprotected.insert(call.arguments.begin(), call.arguments.end());
      unprotected.insert(call.object);
    }
  }
  const auto protects = [&](const CastExpr *view) {
    return view && !unprotected.contains(view) && !llvm::is_contained(exposed, view->getType().getCanonicalType()) &&
           !hasMutableMembers(view->getType()) && (exposed.empty() || view->getType()->isScalarType());
  };
  std::set<const VarDecl *> modified;
  for (const Stmt *node : tree.nodes) {
    if (node == until) break;
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(node)) modified.merge(modifiedByClauses(*directive));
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

bool keepsOwnAddress(QualType type) {
  const CXXRecordDecl *record = innermostOf(type)->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() ||
      record->getASTContext().getSourceManager().isInSystemHeader(record->getLocation()))
    return false;
  const auto isThis = [](const Stmt *node) {
    return isa_and_nonnull<Expr>(node) && isa<CXXThisExpr>(cast<Expr>(node)->IgnoreParenImpCasts());
  };
  const auto givesAddress = [&](const Stmt *node) {
    const auto *unary = dyn_cast<UnaryOperator>(node);
    if (unary && unary->getOpcode() == UO_AddrOf) return findNode(unary, isThis) != nullptr;
    return !isa<MemberExpr, ImplicitCastExpr, ParenExpr>(node) && llvm::any_of(node->children(), isThis);
  };
  const auto keepsIt = [&](const Expr *value, const FieldDecl *field) {
    const bool isHandle = field && (field->getType()->isReferenceType() || field->getType()->isPointerType());
    const bool isPart = value && (value->isGLValue() || value->IgnoreImpCasts()->getType()->isArrayType());
    return value &&
           (isThis(value) || findThroughCalls(value, givesAddress) || (isHandle && isPart && findNode(value, isThis)));
  };
  const auto constructorKeepsIt = [&](const CXXConstructorDecl *constructor) {
    const auto *defined = cast_or_null<CXXConstructorDecl>(constructor->getDefinition());
    if (!defined) return constructor->isUserProvided() && constructor->isUsed();
    return (defined->getBody() && findThroughCalls(defined->getBody(), givesAddress)) ||
           llvm::any_of(defined->inits(),
                        [&](const CXXCtorInitializer *each) { return keepsIt(each->getInit(), each->getAnyMember()); });
  };
  return llvm::any_of(record->ctors(), constructorKeepsIt) ||
         llvm::any_of(record->bases(), [](const CXXBaseSpecifier &base) { return keepsOwnAddress(base.getType()); }) ||
         llvm::any_of(record->fields(), [&](const FieldDecl *field) {
           return keepsIt(field->getInClassInitializer(), field) || keepsOwnAddress(field->getType());
         });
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
