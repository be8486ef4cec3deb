// Recognizes the functions that programs put around `malloc` and `free`.
#pragma once

#include <clang/AST/Expr.h>

namespace loopweave::ast {

bool isNullPointer(clang::ASTContext &context, const clang::Expr *value);
/// Whether `condition` is true, or with `wanted` false is false, exactly when the pointer is null.
bool tellsNull(clang::ASTContext &context, const clang::Expr *condition,
               llvm::function_ref<bool(const clang::Expr *)> isPointer, bool wanted);

/// The library's allocation whose result the function returns, and shows to nobody else; or null.
const clang::CallExpr *allocationReturnedBy(const clang::FunctionDecl *function);
/// It does no more than that, but for what it does if there is no memory.
bool onlyAllocates(const clang::FunctionDecl *function);
/// It does nothing but free its argument.
bool onlyFrees(const clang::FunctionDecl *function);
/// For `release(&p)` or `release(p)`, which frees `p` and sets it to null: that variable.
const clang::VarDecl *pointerClearedBy(const clang::Stmt *call);

} // namespace loopweave::ast
