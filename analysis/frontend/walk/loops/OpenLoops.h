// Models a time loop that data ends, so that a device can keep its arrays from step to step.
//
//   while (t < most && error > limit) {         for (step = 0; step < most - t; step++) {
//     ...                                =>       if (!(t < most && error > limit)) { ended = step + 1; leave }
//     t++;                                        ...
//   }                                           }
//                                               t += ended ? ended - 1 : all steps
//
// The model has every iteration that may run, and each way out is a statement with an effect. The loop has to be the
// last thing in its region, since the model does not know which iteration's values it leaves.
#pragma once

#include "analysis/frontend/walk/drafting/FinalValues.h"
#include "analysis/frontend/walk/loops/LoopHeader.h"

namespace loopweave::walk {

class Walker;

class OpenLoops {
public:
  explicit OpenLoops(Walker &walker) : walker(walker) {}

  bool admits(const clang::Stmt *loop) const;
  Obstacle loop(const clang::Stmt *statement);

private:
  /// Sets the domain. Returns whether that says all that the condition does.
  bool findDomain(LoopHeader &header);
  /// The parameters with which the first test passes, if that can be made before the region.
  std::optional<isl::set> firstTest(const LoopHeader &header, const clang::Stmt *start);
  void testAtTop(const LoopHeader &header, bool skipsFirst);
  Obstacle leaveLoop(const LoopHeader &header, const std::map<int, Value> &atTop, const LastValues &outer);

  Walker &walker;
};

} // namespace loopweave::walk
