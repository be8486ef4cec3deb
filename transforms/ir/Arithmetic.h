// Arithmetic on bounds and subscripts. It folds what is trivial, and stays in `int` only where it cannot overflow
// there.
#pragma once

#include "transforms/ir/Expr.h"

namespace loopweave::ir {

Expr operator+(const Expr &a, const Expr &b);
Expr operator-(const Expr &a, const Expr &b);
Expr operator*(const Expr &a, const Expr &b);
/// These three are for `a >= 0` and `b > 0`.
Expr operator/(const Expr &a, const Expr &b);
Expr operator%(const Expr &a, const Expr &b);
inline Expr divideUp(const Expr &a, std::int64_t b) { return (a + (b - 1)) / b; }
/// Rounds down, whatever the sign of `a`.
Expr floorDivide(const Expr &a, std::int64_t b);

inline Expr least(const Expr &a, const Expr &b) { return choose(less(a, b), a, b); }
inline Expr greatest(const Expr &a, const Expr &b) { return choose(binary(a, Operator::Greater, b), a, b); }

/// It is an `int`, or one operation on such, so that `narrow` needs no cast.
bool hasIntForm(const Expr &value);
/// The same as an `int`, for a value that is known to fit.
Expr narrow(const Expr &value);

} // namespace loopweave::ir
