// The statements that transpose a square of numbers in registers.
#pragma once

#include "transforms/print/Printing.h"

namespace loopweave::print {

/// For a macro whose parameter `rows` is an array of `lanes` vectors. `spare` names another such array.
std::string transposition(std::int64_t lanes, int bits, const std::string &spare, Printing &output);

} // namespace loopweave::print
