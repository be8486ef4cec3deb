// When the leaves of a loop tree run, one against another.
#pragma once

#include "analysis/model/Schedule.h"

namespace loopweave {

/// Pairs of iterations of two leaves: `{ [counters of a] -> [counters of b] }`.
struct LeafPairs {
  int a = -1, b = -1;
  isl::map counters;
};

/// Pairs of instances, `{ [a] -> [b] }`, as pairs of iterations.
LeafPairs pairsOf(const LoopTree &tree, int a, int b, const isl::map &instances);

/// The pairs that may lie in one iteration of each of a leaf's first `depth` loops, however they are cut. In the cut
/// loop `exact` they must have the very same point.
isl::map mayShare(const LoopTree &tree, const Leaf &leaf, int depth, isl::map pairs, int exact = -1);

struct Inversion {
  isl::map counters;
  int concurrentLoop = -1; ///< Set if the two run in different iterations of this loop, and so in either order.
};

/// The first pairs found in which b may run before a. The first `depth` loops are not looked at, and iterations of the
/// loops for which `ignore` holds are in no conflict with each other.
std::optional<Inversion> findInversion(const LoopTree &tree, const LeafPairs &pairs, int depth = 0,
                                       const std::function<bool(int loop)> &ignore = {});

/// All the pairs in which a may run no later than b, as far as the loops from `first` to before `last` tell.
isl::map notAfter(const LoopTree &tree, const LeafPairs &pairs, int first, int last);

/// The pairs that lie in one run of the loop at `level`, and may lie in different iterations of it.
isl::map carriedAt(const LoopTree &tree, const LeafPairs &pairs, int level);

} // namespace loopweave
