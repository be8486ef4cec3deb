// Runs the scouts as the source's own loops, with each watched site widening the span of its array.
#pragma once

#include "transforms/ir/Code.h"
#include "transforms/lower/Device.h"

namespace loopweave::guard {

/// Names: the address of cell zero, and the offsets of the first and the last element that have been found.
struct ScoutedSpan {
  ir::Expr start, first, last;
};

ir::Code scouts(Region region, const DevicePlan &device, const std::map<int, ScoutedSpan> &spans,
                const Options &options, const isl::set &known, std::set<std::string> &taken);

} // namespace loopweave::guard
