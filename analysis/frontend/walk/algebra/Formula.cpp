#include "analysis/frontend/walk/algebra/Formula.h"

#include <isl/ast.h>

#include <map>

namespace loopweave::walk {
namespace {

constexpr char Mark = '\1';

std::string print(const isl::ast_expr &expression, const std::string &type) {
  if (expression.isa<isl::ast_expr_id>()) return "(" + type + ")" + expression.as<isl::ast_expr_id>().id().name();
  if (expression.isa<isl::ast_expr_int>()) {
    const std::string digits = expression.to_C_str();
    return digits[0] == '-' ? "(" + digits + ")" : digits;
  }
  const auto operation = expression.as<isl::ast_expr_op>();
  std::vector<std::string> operands;
  for (unsigned i = 0; i < operation.n_arg(); i++) operands.push_back(print(operation.arg(static_cast<int>(i)), type));
  const auto choose = [](const std::string &test, const std::string &yes, const std::string &no) {
    return "(" + test + " ? " + yes + " : " + no + ")";
  };
  const isl_ast_expr_op_type kind = isl_ast_expr_op_get_type(expression.get());
  std::string first = operands[0];
  switch (kind) {
  case isl_ast_expr_op_minus: return "(-" + first + ")";
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select: return choose(first, operands[1], operands[2]);
  case isl_ast_expr_op_fdiv_q:
    return "(" + choose(first + " < 0", first + " - " + operands[1] + " + 1", first) + " / " + operands[1] + ")";
  case isl_ast_expr_op_min:
  case isl_ast_expr_op_max:
    for (std::size_t i = 1; i < operands.size(); i++)
      first = choose(first + (kind == isl_ast_expr_op_min ? " < " : " > ") + operands[i], first, operands[i]);
    return first;
  default: break;
  }
  static const std::map<isl_ast_expr_op_type, const char *> infix = {
      {isl_ast_expr_op_and, "&&"},     {isl_ast_expr_op_and_then, "&&"}, {isl_ast_expr_op_or, "||"},
      {isl_ast_expr_op_or_else, "||"}, {isl_ast_expr_op_add, "+"},       {isl_ast_expr_op_sub, "-"},
      {isl_ast_expr_op_mul, "*"},      {isl_ast_expr_op_div, "/"},       {isl_ast_expr_op_pdiv_q, "/"},
      {isl_ast_expr_op_pdiv_r, "%"},   {isl_ast_expr_op_zdiv_r, "%"},    {isl_ast_expr_op_eq, "=="},
      {isl_ast_expr_op_le, "<="},      {isl_ast_expr_op_lt, "<"},        {isl_ast_expr_op_ge, ">="},
      {isl_ast_expr_op_gt, ">"}};
  return "(" + first + " " + infix.at(kind) + " " + operands[1] + ")";
}

/// Makes each dimension a parameter whose name is its mark.
isl::map withMarks(isl::map relation) {
  const int dimensions = rankIn(relation);
  for (int i = 0; i < dimensions; i++)
    relation = call(isl_map_set_dim_id, relation, isl_dim_in, i,
                    isl_id_alloc(islContext().get(), dimensionMark(i).c_str(), nullptr));
  return call(isl_map_move_dims, relation, isl_dim_param, 0, isl_dim_in, 0, dimensions);
}

} // namespace

std::string dimensionMark(int position) { return Mark + std::to_string(position) + Mark; }

std::string formulaOf(const isl::pw_aff &value, const std::string &type) {
  const isl::pw_aff marked = withMarks(call(isl_map_from_pw_aff, value)).range().as_pw_multi_aff().at(0).coalesce();
  if (marked.domain().is_empty()) return "0";
  return print(isl::ast_build::from_context(marked.domain().params()).expr_from(marked), type);
}

std::string formulaOf(const isl::set &condition, const std::string &type) {
  const isl::set marked = withMarks(call(isl_map_from_domain, condition)).domain().params().coalesce();
  return print(isl::ast_build::from_context(marked.space().universe_set()).expr_from(marked), type);
}

Text textOfFormula(const std::string &formula) {
  Text text;
  std::size_t start = 0;
  for (bool inMark = false; start < formula.size(); inMark = !inMark) {
    const std::size_t end = std::min(formula.find(Mark, start), formula.size());
    const std::string part = formula.substr(start, end - start);
    text.push_back(inMark ? Piece{.text = "", .dimension = std::stoi(part)} : Piece{part});
    start = end + 1;
  }
  return text;
}

} // namespace loopweave::walk
