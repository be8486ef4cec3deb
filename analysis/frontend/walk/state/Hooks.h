// A hook is an obstacle under a condition that the guard can rule out, as in `if (verbose) report(i);`.
#pragma once

#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/values/FixpointState.h"

namespace loopweave::walk {

class Hooks {
public:
  Hooks(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, Assumptions &assumptions)
      : symbols(memory.symbols), fixpoint(fixpoint), point(point), assumptions(assumptions) {}

  /// This outcome of the condition leads to an effect, or to a refusal.
  void note(const clang::Expr *condition, bool outcome);
  /// The outcome of the condition that this walk is to rule out, if it can.
  std::optional<bool> unwanted(const clang::Expr *condition) const;
  /// Leaves to the original the parameters with which an outcome can come about. Returns whether any others remain.
  bool ruleOut(const Truth &truth, bool outcome);

private:
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  Assumptions &assumptions;
};

} // namespace loopweave::walk
