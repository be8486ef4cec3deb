// Rows that lie apart cross to the device as one block.
//
//   b[y][x] = a[y + 1][x]   =>   for y, x: a_packed[(y - 1) * pitch + x] = a[y][x];   copy in, kernel, copy out
//                                for y, x: b[y][x] = b_packed[y * pitch + x];
#pragma once

#include "transforms/scan/context/DeviceData.h"

namespace loopweave::guard {

/// Adds the block of a variable to `data`, with a span that points to it. Returns its number of elements.
ir::Expr packRows(const Region &region, int variable, const isl::set &known, std::set<std::string> &taken,
                  scan::DeviceData &data);

} // namespace loopweave::guard
