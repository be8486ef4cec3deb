// From the condition of a loop to its dimensions in the domain.
#pragma once

#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/frontend/walk/loops/LoopHeader.h"

namespace loopweave::walk {

class Inductions;
class Walker;

class Domains {
public:
  explicit Domains(Walker &walker);

  Obstacle findDomain(LoopHeader &header);

private:
  void divideDomain(LoopHeader &header, const std::vector<Polynomial> &lengths);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  CallStack &stack;
  Assumptions &assumptions;
  Divisions &divisions;
  Operators &operators;
  Evaluator &evaluator;
  Inductions &inductions;
};

} // namespace loopweave::walk
