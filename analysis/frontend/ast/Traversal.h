// Searches below a statement.
#pragma once

#include <clang/AST/Expr.h>

#include <functional>
#include <set>

namespace loopweave::ast {

/// Visits the statement and all below it, parents first. Does not descend where `visit` returns false.
void forEachNode(const clang::Stmt *statement, const std::function<bool(const clang::Stmt *)> &visit);
/// The first node that passes, outside lambdas.
const clang::Stmt *findNode(const clang::Stmt *statement, const std::function<bool(const clang::Stmt *)> &test);
/// The same, lambdas included, and also in the bodies of the functions that are called outside system headers.
const clang::Stmt *findThroughCalls(const clang::Stmt *statement, const std::function<bool(const clang::Stmt *)> &test);
/// The variable that an expression names, parentheses and implicit conversions aside.
const clang::VarDecl *variableOf(const clang::Stmt *node);
/// The variables that the code names.
std::set<const clang::VarDecl *> variablesIn(const clang::Stmt *statement);
/// Those of the variables that the code declares, with the parameters and captures of its lambdas.
std::set<std::string> namesDeclaredIn(const clang::Stmt *statement);
/// They apply the same operations to the same declarations.
bool isSameExpression(const clang::ASTContext &context, const clang::Expr *first, const clang::Expr *second);

} // namespace loopweave::ast
