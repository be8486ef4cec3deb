// The value of a constant expression, spelled so that it means the same anywhere.
#pragma once

#include <clang/AST/Expr.h>

namespace loopweave::walk {

struct Literal {
  std::string text;                         ///< Of the expression's type, once that is promoted. It may start with `-`.
  std::optional<std::int64_t> integer = {}; ///< If it is one that fits.
};

/// Nothing for what is not constant, for a NaN, and for types of more than 64 bits.
std::optional<Literal> literalOf(const clang::ASTContext &context, const clang::Expr &number);

} // namespace loopweave::walk
