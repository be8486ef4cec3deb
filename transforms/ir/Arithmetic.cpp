#include "transforms/ir/Arithmetic.h"

#include <algorithm>
#include <bit>

namespace loopweave::ir {
namespace {

using Kind = Expr::Kind;

Expr widen(const Expr &value) { return value.isWide() ? value : cast(wideType(), value); }

Expr unwidened(const Expr &value) { return value.is(Kind::Cast) && value->type == wideType() ? value[0] : value; }

/// An `int` in that range if both operands are `int`s.
Expr ranged(const Expr &a, Operator op, const Expr &b, std::int64_t low, std::int64_t high) {
  return Expr({Kind::Binary, {a, b}, op, a.isWide() || b.isWide() ? wideType() : intType(), low, high});
}

/// For a result that lies between 0 and `a`.
Expr towardsZero(const Expr &a, Operator op, const Expr &b) {
  return ranged(a, op, b, std::min<std::int64_t>(a->low, 0), std::max<std::int64_t>(a->high, 0));
}

Expr arithmetic(const Expr &a, Operator op, const Expr &b) {
  if (a.isWide() || b.isWide()) return binary(a, op, b);
  const auto apply = [&](std::int64_t x, std::int64_t y) {
    return op == Operator::Multiply ? x * y : op == Operator::Add ? x + y : x - y;
  };
  if (a.literal() && b.literal()) return apply(*a.literal(), *b.literal());
  const auto [low, high] =
      std::minmax({apply(a->low, b->low), apply(a->low, b->high), apply(a->high, b->low), apply(a->high, b->high)});
  if (low >= INT_MIN && high <= INT_MAX) return ranged(a, op, b, low, high);
  return b.literal() ? binary(a, op, widen(b)) : binary(widen(a), op, b);
}

} // namespace

Expr operator+(const Expr &a, const Expr &b) {
  if (a.literal() == 0) return b;
  if (b.literal() == 0) return a;
  return b.literal().value_or(0) < 0 ? a - -*b.literal() : arithmetic(a, Operator::Add, b);
}

Expr operator-(const Expr &a, const Expr &b) {
  if (b.literal() == 0) return a;
  if (b.literal().value_or(0) < 0) return a + -*b.literal();
  if (a.literal() != 0 || b.literal()) return arithmetic(a, Operator::Subtract, b);
  if (!b.isWide() && b->low > INT_MIN) return Expr({Kind::Unary, {b}, Operator::Negate, intType(), -b->high, -b->low});
  return unary(Operator::Negate, widen(b));
}

Expr operator*(const Expr &a, const Expr &b) {
  if (a.literal() == 0 || b.literal() == 1) return a;
  if (b.literal() == 0 || a.literal() == 1) return b;
  return arithmetic(a, Operator::Multiply, b);
}

Expr operator/(const Expr &a, const Expr &b) {
  if (b.literal() == 1 || a.literal() == 0) return a;
  if (a.literal() && b.literal()) return *a.literal() / *b.literal();
  return towardsZero(a, Operator::Divide, b);
}

Expr operator%(const Expr &a, const Expr &b) {
  if (b.literal() == 1 || a.literal() == 0) return 0;
  if (a.literal() && b.literal()) return *a.literal() % *b.literal();
  if (const std::int64_t size = b.literal().value_or(0); std::has_single_bit(static_cast<std::uint64_t>(size)))
    return ranged(a, Operator::BitAnd, size - 1, 0, size - 1);
  return ranged(a, Operator::Remainder, b, -b->high, b->high);
}

Expr floorDivide(const Expr &a, std::int64_t b) {
  if (const auto divisor = static_cast<std::uint64_t>(b); std::has_single_bit(divisor))
    return towardsZero(a, Operator::ShiftRight, std::countr_zero(divisor));
  return choose(less(a, 0), a - (b - 1), a) / b;
}

bool hasIntForm(const Expr &value) {
  if (!value.isWide()) return true;
  return (value.is(Operator::Add) || value.is(Operator::Subtract) || value.is(Operator::Multiply)) &&
         !unwidened(value[0]).isWide() && !unwidened(value[1]).isWide();
}

Expr narrow(const Expr &value) {
  if (!value.isWide()) return value;
  if (!hasIntForm(value)) return cast(intType(), value);
  return ranged(unwidened(value[0]), value->op, unwidened(value[1]), INT_MIN, INT_MAX);
}

} // namespace loopweave::ir
