// The loop IR as text. The printer decides nothing: each node has one spelling.
#pragma once

#include "transforms/ir/Code.h"
#include "transforms/print/Printing.h"

namespace loopweave::print {

/// As C or C++, for code that has been through all the passes. The first line lacks the margin, and the last has no
/// end.
std::string printCode(const ir::Code &code, const std::string &margin, Printing &output);

/// For people, at any point between the scan and the last pass.
std::string dumpCode(const ir::Code &code, const Target &target, Options::Offload dialect);

} // namespace loopweave::print
