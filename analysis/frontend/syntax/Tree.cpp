#include "analysis/frontend/syntax/Tree.h"

#include "analysis/frontend/ast/MadeOnce.h"

using namespace clang;

namespace loopweave::sites {

Tree::Tree(const FunctionDecl &function) : CodeTree(function), function(function), context(function.getASTContext()) {
  for (const Stmt *node : nodes)
    if (const auto *statement = dyn_cast<DeclStmt>(node))
      for (const Decl *declared : statement->decls()) declarations[declared] = statement;
}

const Tree &Tree::of(const FunctionDecl &function) { return madeOnce<Tree>(function); }

bool Tree::owns(const VarDecl &variable) const {
  if (!variable.hasLocalStorage() || variable.getType()->isReferenceType()) return false;
  if (isa<ParmVarDecl>(variable)) return llvm::is_contained(function.parameters(), &variable);
  return declarationOf(&variable) != nullptr;
}

} // namespace loopweave::sites
