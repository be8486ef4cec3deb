// Lets a team that enters the region from outside agree on which loops to run. Its threads may have different pointers
// and sizes, and must all meet the same `omp for` loops.
#pragma once

#include "transforms/emit/Code.h"
#include "transforms/emit/Expression.h"

namespace loopweave {

class Team {
public:
  Team(const Region &region, const Expressions &expressions);

  /// Runs `loops` if the test passes on every thread, and `otherwise` if not.
  Code vote(const std::string &test, const Code &loops, const Code &otherwise, std::set<std::string> &taken) const;
  /// What stands around all of that. A thread that would meet no `omp for` may be alone, so it runs the original.
  Code enter(const Code &code, const Code &original) const;

private:
  std::string wideType;
  std::string meets;            ///< Tests that the original gets to an `omp for`.
  std::set<std::string> sizes;  ///< Those that may differ between threads, and may decide whether a loop is skipped.
  bool hasInnerBarrier = false; ///< The original reads something only after a barrier.
};

} // namespace loopweave
