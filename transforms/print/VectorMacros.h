// The vector types, and a macro for each operation on them that compilers or processors spell differently. Each macro
// ends in a plain form, so the output is right on any target.
#pragma once

#include "transforms/ir/Expr.h"
#include "transforms/print/Printing.h"

namespace loopweave::print {

/// These return a name, and note its definition.
std::string useVectorType(const ValueType &number, std::int64_t lanes, Printing &output);
std::string useIntrinsic(const ir::Expr &intrinsic, Printing &output);

} // namespace loopweave::print
