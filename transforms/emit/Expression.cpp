#include "transforms/emit/Expression.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <isl/ast.h>

#include <bit>
#include <stdexcept>

namespace loopweave {

static bool fitsInt(std::int64_t value) { return value > INT_MIN && value <= INT_MAX; }

static std::int64_t integer(const isl::val &value) {
  if (!value.is_int() || value.abs().gt(islValue(INT64_MAX / 4))) throw std::range_error("a constant is too large");
  return value.num_si();
}

Expr Expressions::number(std::int64_t value) {
  return {std::to_string(value), value < 0 ? Expr::Unary : Expr::Primary, !fitsInt(value), value, value, value};
}

Expr Expressions::widen(const Expr &value) const {
  if (value.wide) return value;
  if (value.literal) return {value.text + (wideType == "long" ? "L" : "LL"), value.precedence};
  return {"(" + wideType + ")" + value.at(Expr::Unary), Expr::Unary};
}

Expr Expressions::narrow(const Expr &value) {
  if (!value.wide) return value;
  if (!value.asInt.empty()) return {value.asInt, value.precedence, false};
  return {"(int)" + value.at(Expr::Unary), Expr::Unary, false};
}

Expr Expressions::arithmetic(const Expr &a, char operation, const Expr &b) const {
  const Expr::Precedence level = operation == '*' ? Expr::Product : Expr::Sum;
  const auto spell = [&](const Expr &left, const Expr &right) {
    return left.at(level) + " " + operation + " " + right.at(static_cast<Expr::Precedence>(level + 1));
  };
  const auto apply = [&](std::int64_t x, std::int64_t y) {
    return operation == '*' ? x * y : operation == '+' ? x + y : x - y;
  };
  if (a.wide || b.wide) return {spell(a, b), level};
  if (a.literal && b.literal) return number(apply(*a.literal, *b.literal));
  const auto [low, high] =
      std::minmax({apply(a.low, b.low), apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)});
  if (low >= INT_MIN && high <= INT_MAX) return {spell(a, b), level, false, low, high};
  return {.text = b.literal ? spell(a, widen(b)) : spell(widen(a), b), .precedence = level, .asInt = spell(a, b)};
}

Expr Expressions::add(const Expr &a, const Expr &b) const {
  if (a.literal == 0) return b;
  if (b.literal == 0) return a;
  return b.literal.value_or(0) < 0 ? subtract(a, number(-b.literal.value_or(0))) : arithmetic(a, '+', b);
}

Expr Expressions::subtract(const Expr &a, const Expr &b) const {
  if (b.literal == 0) return a;
  if (b.literal.value_or(0) < 0) return add(a, number(-b.literal.value_or(0)));
  if (a.literal != 0 || b.literal) return arithmetic(a, '-', b);
  if (!b.wide && b.low > INT_MIN) return {"-" + b.at(Expr::Primary), Expr::Unary, false, -b.high, -b.low};
  const Expr wide = widen(b);
  return {"-" + (wide.text.starts_with('-') ? wide.at(Expr::Primary) : wide.at(Expr::Unary)), Expr::Unary};
}

Expr Expressions::multiply(const Expr &a, const Expr &b) const {
  if (a.literal == 0 || b.literal == 1) return a;
  if (b.literal == 0 || a.literal == 1) return b;
  return arithmetic(a, '*', b);
}

Expr Expressions::divide(const Expr &a, const Expr &b) {
  if (b.literal == 1 || a.literal == 0) return a;
  if (a.literal && b.literal) return number(*a.literal / *b.literal);
  return {a.at(Expr::Product) + " / " + b.at(Expr::Unary), Expr::Product, a.wide || b.wide,
          std::min<std::int64_t>(a.low, 0), std::max<std::int64_t>(a.high, 0)};
}

Expr Expressions::remainder(const Expr &a, const Expr &b) {
  if (b.literal == 1 || a.literal == 0) return number(0);
  if (a.literal && b.literal) return number(*a.literal % *b.literal);
  if (b.literal && std::has_single_bit(static_cast<std::uint64_t>(*b.literal)))
    return {a.at(Expr::Unary) + " & " + std::to_string(*b.literal - 1), Expr::Mask, a.wide || b.wide, 0,
            *b.literal - 1};
  return {a.at(Expr::Product) + " % " + b.at(Expr::Unary), Expr::Product, a.wide || b.wide, -b.high, b.high};
}

Expr Expressions::compare(const Expr &a, const std::string &relation, const Expr &b) {
  return {a.at(Expr::Shift) + " " + relation + " " + b.at(Expr::Shift), Expr::Comparison, false, 0, 1};
}

Expr Expressions::choose(const Expr &test, const Expr &yes, const Expr &no) {
  return {test.at(Expr::Or) + " ? " + yes.at(Expr::Or) + " : " + no.text, Expr::Choice, yes.wide || no.wide,
          std::min(yes.low, no.low), std::max(yes.high, no.high)};
}

Expr Expressions::symbol(const std::string &name) const {
  const auto found = symbols.find(name);
  return found == symbols.end() ? Expr{name} : found->second;
}

std::string Expressions::element(const Variable &variable, const std::vector<Expr> &cell) const {
  if (variable.axes.empty()) return variable.base;
  const int subscripts = variable.layout == Variable::Layout::Nested ? count(variable.axes) - 1 : variable.tables;
  std::string row = variable.quickBase();
  for (int axis = 0; axis < subscripts; axis++) row += "[" + cell[axis].text + "]";
  Expr offset = number(0);
  for (int axis = subscripts; axis < count(variable.axes); axis++)
    offset = add(offset, multiply(cell[axis], stride(variable.axes[axis])));
  return row + "[" + offset.text + "]";
}

Expr Expressions::stride(const Axis &axis) const {
  if (axis.stride.find_first_not_of("0123456789") == std::string::npos) return number(std::stoll(axis.stride));
  for (const std::string &name : identifiersIn(axis.stride))
    if (axis.stride == name || axis.stride == "(" + wideType + ")" + name) return symbol(name);
  return {axis.stride, Expr::Unary};
}

Expr Expressions::linear(const isl::aff &function) const {
  Expr sum = number(0);
  std::int64_t offset = integer(function.constant_val());
  for (const int sign : {1, -1}) {
    if (sign < 0 && sum.literal) sum = number(std::exchange(offset, 0));
    for (int position = 0; position < call(isl_aff_dim, function.get(), isl_dim_param); position++) {
      const std::int64_t factor =
          sign * integer(call(isl_aff_get_coefficient_val, function.get(), isl_dim_param, position));
      if (factor <= 0) continue;
      const Expr term = multiply(number(factor), symbol(isl_aff_get_dim_name(function.get(), isl_dim_param, position)));
      sum = sign > 0 ? add(sum, term) : subtract(sum, term);
    }
  }
  return add(sum, number(offset));
}

Expr Expressions::convert(const isl::ast_expr &expression) const {
  if (expression.isa<isl::ast_expr_int>()) return number(integer(expression.as<isl::ast_expr_int>().val()));
  if (expression.isa<isl::ast_expr_id>()) return symbol(expression.as<isl::ast_expr_id>().id().name());
  const isl::ast_expr_op operation = expression.as<isl::ast_expr_op>();
  std::vector<Expr> all;
  all.reserve(operation.n_arg());
  for (int index = 0; index < static_cast<int>(operation.n_arg()); index++)
    all.push_back(convert(operation.arg(index)));
  const Expr &a = all.front(), &b = all.back();
  const auto fold = [&](Expr (*combine)(const Expr &, const Expr &)) {
    Expr result = a;
    for (int index = 1; index < count(all); index++) result = combine(result, all[index]);
    return result;
  };
  const auto inOr = [](const Expr &side) {
    return side.precedence == Expr::Or ? side.text : side.at(Expr::Comparison);
  };
  switch (isl_ast_expr_op_get_type(operation.get())) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then: return {a.at(Expr::And) + " && " + b.at(Expr::And), Expr::And};
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else: return {inOr(a) + " || " + inOr(b), Expr::Or};
  case isl_ast_expr_op_max: return fold(greatest);
  case isl_ast_expr_op_min: return fold(least);
  case isl_ast_expr_op_minus: return subtract(number(0), a);
  case isl_ast_expr_op_add: return add(a, b);
  case isl_ast_expr_op_sub: return subtract(a, b);
  case isl_ast_expr_op_mul: return multiply(a, b);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q: return divide(a, b);
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r: return remainder(a, b);
  case isl_ast_expr_op_fdiv_q: {
    const auto divisor = static_cast<std::uint64_t>(b.literal.value());
    if (!std::has_single_bit(divisor))
      return divide(choose(compare(a, "<", number(0)), subtract(a, subtract(b, number(1))), a), b);
    return {a.at(Expr::Unary) + " >> " + std::to_string(std::countr_zero(divisor)), Expr::Shift, a.wide,
            std::min<std::int64_t>(a.low, 0), std::max<std::int64_t>(a.high, 0)};
  }
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select: return choose(a, all[1], b);
  case isl_ast_expr_op_eq: return compare(a, "==", b);
  case isl_ast_expr_op_le: return compare(a, "<=", b);
  case isl_ast_expr_op_lt: return compare(a, "<", b);
  case isl_ast_expr_op_ge: return compare(a, ">=", b);
  case isl_ast_expr_op_gt: return compare(a, ">", b);
  default: throw std::range_error("an unknown operation");
  }
}

isl::pw_aff simplify(const isl::pw_aff &function, const isl::set &known) {
  if (function.isa_aff() && !function.involves_locals()) return function;
  const isl::pw_aff whole = asOnePiece(function.intersect_params(known).coalesce());
  if (piecesOf(whole).empty()) return constant(0, 0);
  const isl::set where = known.intersect(function.domain().params());
  if (piecesOf(whole).size() == 1)
    return call(isl_pw_aff_dim, whole.get(), isl_dim_in) == 0 && piecesOf(whole)[0].second.involves_locals()
               ? whole.gist_params(where)
               : whole;
  return whole.gist_params(where).coalesce();
}

Expr Expressions::value(const isl::pw_aff &function, const isl::set &known) const {
  const isl::pw_aff simple = simplify(function, known);
  const auto pieces = piecesOf(simple);
  if (pieces.size() == 1 && !pieces[0].second.involves_locals() &&
      call(isl_aff_get_denominator_val, pieces[0].second.get()).is_one())
    return linear(pieces[0].second);
  const isl::set where =
      call(isl_set_align_params, known.intersect(function.domain().params()).coalesce(), simple.space());
  const isl::pw_aff aligned =
      call(isl_pw_aff_align_params, call(isl_pw_aff_project_domain_on_params, simple), where.space());
  return convert(isl::ast_build::from_context(where).expr_from(aligned));
}

std::string Expressions::test(const isl::set &condition, const isl::set &known) const {
  if (known.is_subset(condition)) return "";
  if (known.is_disjoint(condition)) return "0";
  isl::set possible = isl::set::empty(condition.space());
  for (const isl::basic_set &part : disjunctsOf(condition.coalesce()))
    if (!known.is_disjoint(part)) possible = possible.unite(part);
  const isl::set simple = call(isl_set_compute_divs, possible).gist(known).coalesce();
  const isl::set where = call(isl_set_align_params, known, simple.space());
  return convert(isl::ast_build::from_context(where).expr_from(call(isl_set_align_params, simple, where.space()))).text;
}

} // namespace loopweave
