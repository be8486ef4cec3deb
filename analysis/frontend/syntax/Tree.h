// The body of one function, and what it declares.
#pragma once

#include "analysis/frontend/ast/CodeTree.h"
#include "analysis/frontend/ast/LoopHeaders.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/DenseMap.h>

namespace loopweave::sites {

using namespace ast;

class Tree : public CodeTree {
public:
  explicit Tree(const clang::FunctionDecl &function);
  /// Made once for each function.
  static const Tree &of(const clang::FunctionDecl &function);

  const clang::FunctionDecl &function;
  clang::ASTContext &context;

  /// Null for a parameter and for what is declared outside the function.
  const clang::DeclStmt *declarationOf(const clang::Decl *declared) const { return declarations.lookup(declared); }
  /// A parameter or an automatic variable of this function, and not a reference.
  bool owns(const clang::VarDecl &variable) const;

private:
  llvm::DenseMap<const clang::Decl *, const clang::DeclStmt *> declarations;
};

} // namespace loopweave::sites
