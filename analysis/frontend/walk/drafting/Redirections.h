// The text that goes with the swaps of BufferSwaps.h: where each statement reads instead, and the swap at the end.
#pragma once

#include "analysis/frontend/walk/drafting/FinalValues.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

class Redirections {
public:
  Redirections(Evaluator &evaluator, Outline &outline, Scope &scope, FinalValues &finalValues);

  void redirect(Draft &draft, const Trace &trace);
  void addFinalExchanges();

private:
  std::string bindRedirection(const Redirection &redirection, Statement &statement);

  Memory &memory;
  FixpointState &fixpoint;
  Recorder &recorder;
  BufferSwaps &swaps;
  Outline &outline;
  Scope &scope;
  FinalValues &finalValues;
};

} // namespace loopweave::walk
