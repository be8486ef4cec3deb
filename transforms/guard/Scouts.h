// Runs the scouts as the source's own loops, with each watched site widening the span of its array.
#pragma once

#include "transforms/guard/Guard.h"
#include "transforms/lower/ScoutPlanner.h"
#include "transforms/passes/Passes.h"

namespace loopweave::guard {

/// Names: the address of cell zero, and the offsets of the first and the last element that have been found.
struct ScoutedSpan {
  ir::Expr start, first, last;
};

using ScoutedSpans = std::map<int, ScoutedSpan>;

ir::Code scouts(Region region, const PlannedScouts &planned, const ScoutedSpans &spans, const Options &options,
                const isl::set &known, std::set<std::string> &taken);

/// The scouts run once all else has passed the guard, which then tests its open pairs by what they have found.
void runInGuard(const ir::Code &scouts, const ScoutedSpans &spans, const Target &target, Guard &guard);

/// All that for loops that stay on the host. Returns what `explain` says of it.
std::vector<std::string> addScouts(const GuardScouts &planned, bool onThreads, const passes::PassInput &input,
                                   Guard &guard);

} // namespace loopweave::guard
