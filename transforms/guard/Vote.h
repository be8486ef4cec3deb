// Lets a team that enters the region from outside agree on which loops to run. Its threads may have different pointers
// and sizes, and must all meet the same `omp for` loops.
#pragma once

#include "analysis/model/Region.h"
#include "transforms/ir/Code.h"

namespace loopweave::guard {

class Vote {
public:
  explicit Vote(const Region &region);

  /// Runs `loops` if the test passes on every thread, and `otherwise` if not.
  ir::Code choose(const ir::Expr &test, const ir::Code &loops, const ir::Code &otherwise,
                  std::set<std::string> &taken) const;
  /// What stands around all of that. A thread that would meet no `omp for` may be alone, so it runs the original.
  ir::Code enter(const ir::Code &code, const ir::Code &original) const;

private:
  std::string wide;
  ir::Expr meets;               ///< Tests that the original gets to an `omp for`.
  std::set<std::string> sizes;  ///< Those that may differ between threads, and may decide whether a loop is skipped.
  bool hasInnerBarrier = false; ///< The original reads something only after a barrier.
};

} // namespace loopweave::guard
