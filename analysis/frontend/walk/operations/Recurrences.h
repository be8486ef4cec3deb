// How scalars change from one iteration of a loop to the next.
#pragma once

#include "analysis/frontend/walk/operations/Pointers.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Recurrences {
public:
  Recurrences(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, Assumptions &assumptions,
              Environment &environment, Pointers &pointers);

  /// An unknown of its own for a scalar at the start of an iteration.
  Value probe(const Value &start);
  /// At the end of an iteration of the innermost loop, sees what has become of the probes. A loop of the model
  /// gives the number of its iteration.
  void learn(const std::map<int, Value> &entry, const std::map<int, Value> &probes,
             const std::optional<Polynomial> &iteration = {});
  Value stepped(const Value &start, const Polynomial &distance, clang::QualType type);

private:
  std::optional<std::pair<Polynomial, Polynomial>> asRising(const Polynomial &step, const Polynomial &iteration);

  Symbols &symbols;
  FixpointState &fixpoint;
  clang::ASTContext &context;
  ProgramPoint &point;
  Assumptions &assumptions;
  Environment &environment;
  Pointers &pointers;
};

} // namespace loopweave::walk
