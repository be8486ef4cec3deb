// The values of the scalars that change along with a loop.
#pragma once

#include "analysis/frontend/walk/drafting/FinalValues.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/frontend/walk/loops/LoopHeader.h"

namespace loopweave::walk {

class Walker;

class Inductions {
public:
  explicit Inductions(Walker &walker);

  void setIteration(const LoopHeader &header, std::map<int, Value> &probes);
  void leaveLoop(const LoopHeader &header, const LastValues &outer);
  std::optional<Value> valueAfter(const LoopHeader &header, int object, const Polynomial &iterations);

private:
  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  CallStack &stack;
  Environment &environment;
  Branches &branches;
  Recurrences &recurrences;
  FinalValues &finalValues;
};

} // namespace loopweave::walk
