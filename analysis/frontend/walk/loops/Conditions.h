// Conditions around loops. An affine one becomes part of the domain, and one on data a test in each statement.
#pragma once

#include "analysis/frontend/walk/drafting/Attempts.h"
#include "analysis/frontend/walk/drafting/Declarations.h"
#include "analysis/frontend/walk/drafting/FinalValues.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

class Walker;

class Conditions {
public:
  explicit Conditions(Walker &walker);

  Obstacle conditional(const clang::Expr *condition, const std::function<void()> &yes, const std::function<void()> &no,
                       bool holdsLoops = true);

private:
  void predicated(const clang::Expr *condition, const Truth &truth, const std::function<void()> &yes,
                  const std::function<void()> &no);

  Memory &memory;
  FixpointState &fixpoint;
  ProgramPoint &point;
  Assumptions &assumptions;
  Branches &branches;
  Operators &operators;
  Evaluator &evaluator;
  Outline &outline;
  Scope &scope;
  FinalValues &finalValues;
  Attempts &attempts;
  Declarations &declarer;
  Hooks &hooks;
};

} // namespace loopweave::walk
