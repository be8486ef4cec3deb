#include "transforms/scan/context/Translator.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <isl/ast.h>

#include <numeric>
#include <stdexcept>

namespace loopweave::scan {

using namespace ir;

static std::int64_t integer(const isl::val &value) {
  if (!value.is_int() || value.abs().gt(islValue(INT64_MAX / 4))) throw std::range_error("a constant is too large");
  return value.num_si();
}

Translator::Translator(const Region &region) : wideType(region.target.wideType) {
  for (const Parameter &each : region.parameters)
    if (each.text.empty()) bind(each.name, intName(each.name));
}

Expr Translator::symbol(const std::string &parameter) const {
  const auto found = symbols.find(parameter);
  return found == symbols.end() ? name(parameter) : found->second;
}

/// Empty unless the stride is just one parameter.
static std::string parameterOf(const Axis &axis, const std::string &wideType) {
  for (const std::string &each : identifiersIn(axis.stride))
    if (axis.stride == each || axis.stride == "(" + wideType + ")" + each) return each;
  return "";
}

void Translator::fixStrides(const Region &region, const isl::set &known) {
  std::set<std::string> seen;
  for (const Variable &variable : region.variables)
    for (const Axis &axis : variable.axes)
      if (const std::string own = parameterOf(axis, wideType); !own.empty() && seen.insert(axis.stride).second)
        if (const auto value = constantOf(asOnePiece(parameter(0, own).gist_params(known))))
          fixedStrides[axis.stride] = *value;
}

Expr Translator::stride(const Axis &axis) const {
  if (axis.stride.find_first_not_of("0123456789") == std::string::npos) return std::stoll(axis.stride);
  if (const auto fixed = fixedStrides.find(axis.stride); fixed != fixedStrides.end()) return fixed->second;
  const std::string own = parameterOf(axis, wideType);
  return own.empty() ? userText(axis.stride, Precedence::Unary) : symbol(own);
}

Expr Translator::offset(const Variable &variable, const std::vector<Expr> &cell, int first) const {
  Expr sum = 0;
  for (int axis = first; axis < count(cell); axis++) sum = sum + cell[axis] * stride(variable.axes[axis]);
  return sum;
}

Expr Translator::element(const Variable &variable, const std::vector<Expr> &cell) const {
  if (variable.axes.empty()) return userText(variable.base);
  const int subscripts = variable.layout == Variable::Layout::Nested ? count(variable.axes) - 1 : variable.tables;
  const Expr row = std::accumulate(cell.begin(), cell.begin() + subscripts, userText(variable.quickBase()), subscript);
  return subscript(variable.rowMember.empty() ? row : splice({row, userText(variable.rowMember)}),
                   offset(variable, cell, subscripts));
}

Expr Translator::linear(const isl::aff &function) const {
  Expr sum = 0;
  std::int64_t offset = integer(function.constant_val());
  for (const int sign : {1, -1}) {
    if (sign < 0 && sum.literal()) sum = std::exchange(offset, 0);
    for (int position = 0; position < call(isl_aff_dim, function.get(), isl_dim_param); position++) {
      const std::int64_t factor =
          sign * integer(call(isl_aff_get_coefficient_val, function.get(), isl_dim_param, position));
      if (factor <= 0) continue;
      const Expr term = factor * symbol(isl_aff_get_dim_name(function.get(), isl_dim_param, position));
      sum = sign > 0 ? sum + term : sum - term;
    }
  }
  return sum + offset;
}

Expr Translator::convert(const isl::ast_expr &expression) const {
  if (expression.isa<isl::ast_expr_int>()) return integer(expression.as<isl::ast_expr_int>().val());
  if (expression.isa<isl::ast_expr_id>()) return symbol(expression.as<isl::ast_expr_id>().id().name());
  const isl::ast_expr_op operation = expression.as<isl::ast_expr_op>();
  std::vector<Expr> all;
  for (const int index : interval(0, static_cast<int>(operation.n_arg()))) all.push_back(convert(operation.arg(index)));
  const Expr &a = all.front(), &b = all.back();
  switch (isl_ast_expr_op_get_type(operation.get())) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then: return both(a, b);
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else: return either(a, b);
  case isl_ast_expr_op_max: return std::accumulate(all.begin() + 1, all.end(), a, greatest);
  case isl_ast_expr_op_min: return std::accumulate(all.begin() + 1, all.end(), a, least);
  case isl_ast_expr_op_minus: return 0 - a;
  case isl_ast_expr_op_add: return a + b;
  case isl_ast_expr_op_sub: return a - b;
  case isl_ast_expr_op_mul: return a * b;
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q: return a / b;
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r: return a % b;
  case isl_ast_expr_op_fdiv_q: return floorDivide(a, b.literal().value());
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select: return choose(a, all[1], b);
  case isl_ast_expr_op_eq: return binary(a, Operator::Equal, b);
  case isl_ast_expr_op_le: return binary(a, Operator::LessEqual, b);
  case isl_ast_expr_op_lt: return less(a, b);
  case isl_ast_expr_op_ge: return binary(a, Operator::GreaterEqual, b);
  case isl_ast_expr_op_gt: return binary(a, Operator::Greater, b);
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

Expr Translator::value(const isl::pw_aff &function, const isl::set &known) const {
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

Expr Translator::test(const isl::set &condition, const isl::set &known) const {
  if (known.is_subset(condition)) return {};
  if (known.is_disjoint(condition)) return 0;
  isl::set possible = isl::set::empty(condition.space());
  for (const isl::basic_set &part : disjunctsOf(condition.coalesce()))
    if (!known.is_disjoint(part)) possible = possible.unite(part);
  const isl::set simple = call(isl_set_compute_divs, possible).gist(known).coalesce();
  const isl::set where = call(isl_set_align_params, known, simple.space());
  return convert(isl::ast_build::from_context(where).expr_from(call(isl_set_align_params, simple, where.space())));
}

} // namespace loopweave::scan
