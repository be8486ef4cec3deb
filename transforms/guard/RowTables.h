// Rows behind a table of pointers can lie anywhere, so the guard sorts their byte ranges and looks for an overlap.
#pragma once

#include "analysis/model/Target.h"
#include "transforms/ir/Code.h"

namespace loopweave::guard {

/// An array reached through a table of row pointers, or a contiguous range that must stay clear of such rows.
struct RowRanges {
  std::function<ir::Code(const ir::Code &)> forEachRow = std::identity();
  ir::Expr count = 1, begin = {}, end = {};
  std::set<int> avoids = {}; ///< The positions of those that it must not overlap, perhaps its own.
};

/// Sets `result` to whether no range overlaps one that it has to avoid.
ir::Code rowsApart(const ir::Expr &result, const std::vector<RowRanges> &all, const Target &target,
                   std::set<std::string> &taken);

} // namespace loopweave::guard
