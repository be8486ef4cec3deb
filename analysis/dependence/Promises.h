// A loop that its author runs on threads promises that its iterations are independent. This says which pairs of
// instances therefore need no proof.
//
// An iteration may still keep something with its thread, such as a line of scratch space, if it makes an unknown call
// or if the threads come from outside the region. Then the promise holds only if the Plan runs each iteration in one
// piece, on a team like the author's.
#pragma once

#include "analysis/dependence/Uses.h"

namespace loopweave {

class Promises {
public:
  Promises(const Region &region, const Plan &plan);

  bool empty() const { return loops.empty(); }
  /// Of `{ [instance of a...] -> [instance of b...] }`, the pairs that no promise covers.
  isl::map unpromised(int a, int b, isl::map pairs) const;
  /// The same for the points of two uses. Storage that only the original keeps apart for each thread has no promise.
  isl::map unpromised(const Use &a, const Use &b, const isl::map &points) const;

private:
  const Region &region;
  std::vector<int> loops; ///< Those whose promise holds.
};

/// `{ [a] -> [b] }`: the instances whose order the effects of either statement fix. A check that ends the program holds
/// back plain arithmetic only in the iteration with its own counters.
isl::map tiedByEffects(const Region &region, int a, int b);

/// The pairs that lie in one run of the user's OpenMP loop, and in different iterations of it.
isl::map acrossIterations(const Region &region, const Statement &a, const Statement &b, int loop,
                          const isl::map &pairs);

/// The author's threads all use the very memory of this variable.
bool isSharedByThreads(const Region &region, int index);

/// It has an effect after which the program goes on.
bool hasLastingEffect(const Statement &statement);

/// Whether an iteration of a loop of the source can tell which thread runs it.
bool mayKnowItsThread(const Region &region, int loop);

/// Whether the threads of a loop with the default schedule, which compilers make static, may each add up floating-point
/// numbers over their iterations, as in `part[omp_get_thread_num()] += a[i]`.
bool sumsForEachThread(const Region &region, int loop);

/// Whether the store may reach one element from several iterations of an `omp for` whose team starts outside the
/// region.
bool isRewrittenByTeam(const Region &region, const Statement &statement, const Access &store);

/// An access that may meet one of another iteration, for all that the model knows, and that only a promise keeps apart.
const Access *promisedAccess(const Region &region, int variable);

/// The number of dimensions that name an iteration of the user's OpenMP loop, in a statement inside it.
int iterationRank(const Region &region, const Statement &statement, int loop);

} // namespace loopweave
