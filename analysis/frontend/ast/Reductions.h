// Recognizes the statements that fold a value into an accumulator.
#pragma once

#include "analysis/model/Region.h"

#include <clang/AST/Expr.h>

namespace loopweave::ast {

struct Update {
  Reduction reduction = Reduction::None;
  std::vector<const clang::Expr *> lvalues = {}; ///< Each mention of the accumulator, without parentheses.
  /// For a sum or product of a type that is promoted: an operand whose type decides whether it can overflow.
  const clang::Expr *operand = nullptr;
  /// For a minimum or maximum: the value that is worked out again, or not, as the order has it.
  const clang::Expr *repeated = nullptr;
  bool setsFlag = false; ///< `changed = 1`, which is an update only under a condition.
};

/// `s += e`, `s = e * s`, `s++`, `s = std::max(s, e)`, `s = e < s ? e : s`, `if (e < s) s = e` and their like.
Update updateIn(const clang::ASTContext &context, const clang::Stmt *statement);

} // namespace loopweave::ast
