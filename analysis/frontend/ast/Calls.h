// The operands of a call, however it is written.
#pragma once

#include <clang/AST/Expr.h>

namespace loopweave::ast {

struct CallOperands {
  const clang::FunctionDecl *callee = nullptr;
  const clang::Expr *object = nullptr; ///< Of a member function.
  std::vector<const clang::Expr *> arguments = {};
};

/// For a call or a construction.
CallOperands splitCall(const clang::Expr *expression);
/// The `p++` of `p++->f()` for a static `f`: no operand, but it is evaluated. Null if that has no effect.
const clang::Expr *activeObjectOfStatic(const clang::CallExpr *call);
/// The class of the object of a call, which may be given by a pointer.
clang::QualType classOf(const clang::Expr *object);

} // namespace loopweave::ast
