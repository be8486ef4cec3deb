// C expressions for bounds and subscripts. Arithmetic is done in `int` only where it cannot overflow there.
#pragma once

#include "analysis/model/Region.h"
#include "analysis/model/Relations.h"

#include <climits>
#include <map>

namespace loopweave {

struct Expr {
  enum Precedence : std::uint8_t { Choice, Or, And, Mask, Comparison, Shift, Sum, Product, Unary, Primary };
  std::string text;
  Precedence precedence = Primary;
  bool wide = true;
  std::int64_t low = INT_MIN, high = INT_MAX; ///< If it is an `int`.
  std::optional<std::int64_t> literal = {};
  bool userText = false;  ///< Has the user's code in it, so it cannot move.
  std::string asInt = {}; ///< The same in `int` arithmetic, where the result is all that could overflow.

  /// In parentheses unless it binds at least that tightly.
  std::string at(Precedence least) const { return precedence >= least ? text : "(" + text + ")"; }
};

/// Builds expressions, and turns isl's into them. isl parameters print as `symbols` says, or else as wide variables.
class Expressions {
public:
  explicit Expressions(const Target &target) : wideType(target.wideType) {}

  std::string wideType;
  std::map<std::string, Expr> symbols;

  static Expr number(std::int64_t value);
  Expr add(const Expr &a, const Expr &b) const;
  Expr subtract(const Expr &a, const Expr &b) const;
  Expr multiply(const Expr &a, const Expr &b) const;
  /// For `a >= 0` and `b > 0`.
  static Expr divide(const Expr &a, const Expr &b);
  Expr divideUp(const Expr &a, std::int64_t b) const { return divide(add(a, number(b - 1)), number(b)); }
  static Expr remainder(const Expr &a, const Expr &b);
  static Expr compare(const Expr &a, const std::string &relation, const Expr &b);
  static Expr choose(const Expr &test, const Expr &yes, const Expr &no);
  static Expr least(const Expr &a, const Expr &b) { return choose(compare(a, "<", b), a, b); }
  static Expr greatest(const Expr &a, const Expr &b) { return choose(compare(a, ">", b), a, b); }
  /// For a value that is known to fit.
  static Expr narrow(const Expr &value);
  Expr widen(const Expr &value) const;

  Expr stride(const Axis &axis) const;
  /// An element of the user's own variable, with one coordinate for each axis.
  std::string element(const Variable &variable, const std::vector<Expr> &cell) const;

  /// A function on zero dimensions, where the parameters are in `known` and it is defined.
  Expr value(const isl::pw_aff &function, const isl::set &known) const;
  /// A test for a parameter set; empty if `known` implies it.
  std::string test(const isl::set &condition, const isl::set &known) const;

private:
  Expr arithmetic(const Expr &a, char operation, const Expr &b) const;
  Expr symbol(const std::string &name) const;
  Expr linear(const isl::aff &function) const;
  Expr convert(const isl::ast_expr &expression) const;
};

/// The same function wherever `known` holds, in as few pieces as possible.
isl::pw_aff simplify(const isl::pw_aff &function, const isl::set &known);

} // namespace loopweave
