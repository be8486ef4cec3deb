// isl values as C expressions, for the few places where the model holds text: strides, parameters and bindings.
#pragma once

#include "analysis/model/Isl.h"
#include "analysis/model/Text.h"

namespace loopweave::walk {

/// Stands for a dimension of the domain inside a formula, until `textOfFormula` makes it a Piece.
std::string dimensionMark(int position);

/// Each name is converted to `type` first. The result binds as tightly as a cast.
std::string formulaOf(const isl::pw_aff &value, const std::string &type);
std::string formulaOf(const isl::set &condition, const std::string &type);

Text textOfFormula(const std::string &formula);

} // namespace loopweave::walk
