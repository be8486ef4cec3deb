// An accessor's `assert` keeps a loop off its lanes. Where it only compares counters and sizes, the guard can test it
// once for all iterations, and leave the calls in which it fails to the original loops.
#pragma once

#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Evaluator;

class Assertions {
public:
  explicit Assertions(Evaluator &evaluator) : evaluator(evaluator) {}

  /// Evaluates what is asserted and returns true, unless the guard is not to take this assertion over.
  bool evaluate(const clang::Expr *condition);

private:
  Evaluator &evaluator;
};

} // namespace loopweave::walk
