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
/// The class of the object of a call, which may be given by a pointer.
clang::QualType classOf(const clang::Expr *object);

} // namespace loopweave::ast
