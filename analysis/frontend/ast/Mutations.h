// Which variables some code may change, directly or by giving their addresses away.
#pragma once

#include <clang/AST/Expr.h>

#include <set>

namespace loopweave::ast {

/// The variables that the code may change, or lets something else change, before it gets to `until`.
std::set<const clang::VarDecl *> modifiedIn(const clang::Stmt *statement, const clang::Stmt *until = nullptr);

/// Making an object of this type may leave a pointer to it, or to a member, through which it can change unnamed.
bool keepsOwnAddress(clang::QualType type);

/// Whenever the code mentions the variable, it has assigned it before.
bool setsFirst(const clang::Stmt *code, const clang::VarDecl *variable);

} // namespace loopweave::ast
