#include "analysis/frontend/ast/Traversal.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/Types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace loopweave::ast {

void forEachNode(const Stmt *statement, const std::function<bool(const Stmt *)> &visit) {
  if (!statement || !visit(statement)) return;
  if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
    if (directive->hasAssociatedStmt()) forEachNode(directive->getRawStmt(), visit);
    return;
  }
  for (const Stmt *child : hiddenChildrenOf(statement)) forEachNode(child, visit);
  for (const Stmt *child : statement->children()) forEachNode(child, visit);
}

const Stmt *findNode(const Stmt *statement, const std::function<bool(const Stmt *)> &test) {
  const Stmt *found = nullptr;
  forEachNode(statement, [&](const Stmt *node) {
    if (!found && test(node)) found = node;
    return !found && !isa<LambdaExpr>(node);
  });
  return found;
}

const Stmt *findThroughCalls(const Stmt *statement, const std::function<bool(const Stmt *)> &test) {
  llvm::SmallSetVector<const Stmt *, 8> bodies;
  bodies.insert(statement);
  const Stmt *found = nullptr;
  for (std::size_t next = 0; next < bodies.size() && !found; next++)
    forEachNode(bodies[next], [&](const Stmt *node) {
      if (!found && test(node)) found = node;
      const FunctionDecl *callee = isa<CallExpr, CXXConstructExpr>(node) ? splitCall(cast<Expr>(node)).callee : nullptr;
      if (callee && callee->hasBody() &&
          !callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation()))
        bodies.insert(callee->getBody());
      return !found;
    });
  return found;
}

const VarDecl *variableOf(const Stmt *node) {
  const auto *expression = dyn_cast_or_null<Expr>(node);
  const auto *reference = expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
  return reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

std::set<const VarDecl *> variablesIn(const Stmt *statement) {
  std::set<const VarDecl *> variables;
  forEachNode(statement, [&](const Stmt *node) {
    if (isa<DeclRefExpr>(node) && variableOf(node)) variables.insert(variableOf(node));
    return true;
  });
  return variables;
}

std::set<std::string> namesDeclaredIn(const Stmt *statement) {
  std::set<std::string> names;
  const auto add = [&](const Decl *declared) {
    if (const auto *group = dyn_cast_or_null<DecompositionDecl>(declared))
      for (const BindingDecl *part : group->bindings()) names.insert(part->getNameAsString());
    else if (const auto *named = dyn_cast_or_null<NamedDecl>(declared); named && named->getIdentifier())
      names.insert(named->getNameAsString());
  };
  forEachNode(statement, [&](const Stmt *node) {
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      for (const Decl *declared : declarations->decls())
        if (!isa<OMPCapturedExprDecl>(declared)) add(declared);
    if (const auto *handler = dyn_cast<CXXCatchStmt>(node)) add(handler->getExceptionDecl());
    if (const auto *lambda = dyn_cast<LambdaExpr>(node)) {
      llvm::for_each(lambda->getCallOperator()->parameters(), add);
      for (const LambdaCapture &capture : lambda->captures())
        if (lambda->isInitCapture(&capture)) add(capture.getCapturedVar());
    }
    return true;
  });
  return names;
}

bool isSameExpression(const ASTContext &context, const Expr *first, const Expr *second) {
  llvm::FoldingSetNodeID one, other;
  first->Profile(one, context, /*Canonical=*/true);
  second->Profile(other, context, /*Canonical=*/true);
  return one == other;
}

} // namespace loopweave::ast
