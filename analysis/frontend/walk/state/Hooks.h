// A hook is an obstacle under a condition that the guard can rule out, as in `if (verbose) report(i);`.
#pragma once

#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/values/FixpointState.h"

namespace loopweave::walk {

class Hooks {
public:
  Hooks(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, Assumptions &assumptions)
      : symbols(memory.symbols), fixpoint(fixpoint), point(point), assumptions(assumptions) {}

  /// Runs the code that an outcome of the condition leads to. If `obstructs` then says that it has met an effect or a
  /// refusal, the condition becomes a hook, unless one inside has yet to be tried.
  void watch(const clang::Expr *condition, bool outcome, const std::function<bool()> &obstructs);
  /// Whether this walk has to work out the condition exactly, since it is a hook or stands around one.
  bool concerns(const clang::Expr *condition) const;
  /// The outcome of the condition that this walk is to rule out, if it can.
  std::optional<bool> unwanted(const clang::Expr *condition) const;
  /// Leaves to the original the parameters with which an outcome can come about. Returns whether any others remain.
  /// Unless the outcome `isFailure`, a call that only just misses it is not worth a model of its own.
  bool ruleOut(const Truth &truth, bool outcome, bool isFailure);

private:
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  Assumptions &assumptions;
  int untried = 0; ///< How often this walk has met a hook that it does not try to rule out.
};

} // namespace loopweave::walk
