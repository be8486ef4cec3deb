// Counters keep the width that the user gave them wherever that is safe, because compilers vectorize best that way.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// The ranges of the parameters' types, within what the guard admits.
isl::set parameterRanges(const Region &region);
/// The parameters for which the original would take an `int` counter out of its range.
isl::set overflowingParameters(const Region &region);

/// Whether `slack` more than the greatest, or the least, of some values fits an `int` in each run of the original.
bool extremeFitsInt(const std::vector<isl::pw_aff> &values, bool greatest, std::int64_t slack, const Context &at);

/// The user's own counter, if the loop can be theirs: each statement inside has it with this value plus `offset`, or no
/// use for its name.
std::optional<Counter> sourceCounter(const ActiveLeaves &active, int position, const isl::pw_aff &offset,
                                     const Context &at);
/// Where the user's counter starts in a loop around unrolled copies, or else 0.
isl::pw_aff counterOffset(const ActiveLeaves &active, int depth, int position, const Context &at);

/// `{ [point] -> [the instance that the counters and dimensions of a fragment speak of] }`
isl::map instanceOf(const ActiveLeaf &live, const Fragment *fragment);
/// Declares a counter of the user's before a statement.
ir::Definition defineCounter(const Counter &counter, const isl::pw_aff &value, const Context &at);

} // namespace loopweave::scan
