// How OpenMP and OpenACC spell the marks of the loop IR. Each function returns one line.
#pragma once

#include "transforms/ir/Stmt.h"
#include "transforms/print/Printing.h"

namespace loopweave::print {

/// Empty if the loop has no mark.
std::string directiveOf(const ir::For &loop, Printing &output);
std::string directiveOf(const ir::Team &team, Printing &output);
std::string directiveOf(const ir::Synchronize &synchronize, Printing &output);
std::string directiveOf(const ir::DeclareReduction &reduction, Printing &output);
std::string directiveOf(const ir::DeviceCode &code, Printing &output);
std::string directiveOf(const ir::DeviceTeam &team, Printing &output);
std::string directiveOf(const ir::Transfer &transfer, Printing &output);

} // namespace loopweave::print
