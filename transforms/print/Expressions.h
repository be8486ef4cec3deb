// Expressions and declarations as C.
#pragma once

#include "transforms/ir/Code.h"
#include "transforms/print/Printing.h"

namespace loopweave::print {

/// In parentheses unless it binds at least that tightly.
std::string spell(const ir::Expr &expression, Printing &output, ir::Precedence least = ir::Precedence::Assignment);
/// For a message.
std::string spell(const ir::Expr &expression, const Target &target, ir::Precedence least = ir::Precedence::Assignment);
std::string spell(const ValueType &type, const Target &target);

/// These two end in their semicolon.
std::string asStatement(const ir::Expr &expression, Printing &output);
std::string spell(const ir::Definition &definition, Printing &output);

} // namespace loopweave::print
