// Backtracking over everything that the walk builds.
#pragma once

#include "analysis/frontend/walk/drafting/FinalValues.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

class Attempts {
public:
  Attempts(Evaluator &evaluator, Outline &outline, Scope &scope, FinalValues &finalValues);

  /// Tries to model something, and takes back all that it did if it meets an obstacle.
  Obstacle attempt(const std::function<Obstacle()> &model);

private:
  FixpointState &fixpoint;
  ProgramPoint &point;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  Calls &calls;
  Outline &outline;
  Scope &scope;
  FinalValues &finalValues;
};

} // namespace loopweave::walk
