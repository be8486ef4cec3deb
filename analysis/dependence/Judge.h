// The one legality check. It looks at the Plan and the source's data flow, never at how the Plan was made.
//
//  1. Each instance that can be observed runs.
//  2. The write that a read saw in the source runs too, and into the storage that the read uses.
//  3. Two accesses to one cell, not both reads, keep their order, unless they are updates of one reduction.
//  4. Each value left for later code reaches the user's variable, and no instance writes that variable twice.
//  5. No such pair lies in different iterations of a parallel, vector or GPU loop, unless that loop has an accumulator.
//  6. Two cells of a buffer that are live together have different indices, and all indices are inside it.
//  7. A statement with unknown effects keeps its order against everything.
//
// Conditions 3, 5 and 7 leave out what the user's own parallel loops promise; see Promises.h.
//
// The writes to a cell are then a subsequence of the source's that holds each one read, so each read sees the same
// value.
#pragma once

#include "analysis/dependence/Uses.h"

namespace loopweave {

struct Violation {
  std::string problem; ///< Follows the directive to blame: `would read g[y - 1][x + 1] before it is written`.
  std::vector<Note> notes;
  std::optional<Directive> culprit = {}; ///< If the Plan itself says which.
  int variable = -1;                     ///< The one that two accesses conflict in.
  std::optional<isl::set> sizes = {};    ///< The parameters with which they do.
  bool isCertain = true;                 ///< Otherwise the conflict could only not be ruled out.
  bool lacksPermission = false;          ///< `reassociate` would permit it.
  int concurrentLoop = -1;               ///< The loop that would run the pair at once.
};

/// The conditions to test, by number. Only the check's own tests leave any out.
using Conditions = std::set<int>;
inline Conditions allConditions() { return {1, 2, 3, 4, 5, 6, 7}; }

std::optional<Violation> judge(const Dataflow &flow, const Plan &plan, const Conditions &conditions = allConditions());
/// The same with the Plan's merged uses at hand.
std::optional<Violation> judge(const Dataflow &flow, const Plan &plan, const std::vector<Use> &uses);

} // namespace loopweave
