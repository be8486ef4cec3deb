// isl's functions and sets of parameters as expressions of the loop IR.
#pragma once

#include "analysis/model/Region.h"
#include "analysis/model/Relations.h"
#include "transforms/ir/Arithmetic.h"

namespace loopweave::scan {

class Translator {
public:
  Translator() = default;
  explicit Translator(const Region &region);

  /// From now on an isl parameter stands for this. Any other is a wide variable of its name.
  void bind(const std::string &parameter, const ir::Expr &value) { symbols[parameter] = value; }
  /// The strides that have one value in `known` become literals.
  void fixStrides(const Region &region, const isl::set &known);
  ir::Expr symbol(const std::string &parameter) const;

  /// A function on zero dimensions, where the parameters are in `known` and it is defined.
  ir::Expr value(const isl::pw_aff &function, const isl::set &known) const;
  /// A test for a parameter set; no expression if `known` implies it.
  ir::Expr test(const isl::set &condition, const isl::set &known) const;

  ir::Expr stride(const Axis &axis) const;
  /// Of a cell from cell zero, in elements, for the axes from `first` on.
  ir::Expr offset(const Variable &variable, const std::vector<ir::Expr> &cell, int first = 0) const;
  /// An element of the user's own variable, with one coordinate for each axis.
  ir::Expr element(const Variable &variable, const std::vector<ir::Expr> &cell) const;

private:
  ir::Expr linear(const isl::aff &function) const;
  ir::Expr convert(const isl::ast_expr &expression) const;

  std::string wideType;
  std::map<std::string, ir::Expr> symbols;
  std::map<std::string, std::int64_t> fixedStrides; ///< By their text.
};

/// The same function wherever `known` holds, in as few pieces as possible.
isl::pw_aff simplify(const isl::pw_aff &function, const isl::set &known);

} // namespace loopweave::scan
