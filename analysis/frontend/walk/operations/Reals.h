// The way from integers to the ranges of floating-point numbers, and back.
#pragma once

#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/values/FixpointState.h"

namespace loopweave::walk {

class Reals {
public:
  Reals(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, Assumptions &assumptions)
      : memory(memory), symbols(memory.symbols), fixpoint(fixpoint), point(point), assumptions(assumptions) {}

  /// Of a number of any type, once it is converted to a floating-point one.
  RealRange rangeOf(const Value &number, clang::QualType from, clang::QualType to) const;
  /// The integer that a conversion gives. That of a NaN is undefined, and so is taken not to happen.
  Value truncated(const RealRange &range, clang::QualType type);
  /// What a function of `<math.h>` returns: a range, or an integer in one.
  Value resultOf(const clang::FunctionDecl &function, const std::vector<Value> &arguments);

private:
  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  Assumptions &assumptions;
};

} // namespace loopweave::walk
