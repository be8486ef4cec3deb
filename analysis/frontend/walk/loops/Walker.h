// One pass over the statements of a region. It finds the loops, and hands what lies between them to the evaluator.
//
// This class only owns and connects the parts.
#pragma once

#include "analysis/frontend/walk/loops/Blocks.h"
#include "analysis/frontend/walk/loops/Conditions.h"
#include "analysis/frontend/walk/loops/Domains.h"
#include "analysis/frontend/walk/loops/HeaderReader.h"
#include "analysis/frontend/walk/loops/Inductions.h"
#include "analysis/frontend/walk/loops/Loops.h"
#include "analysis/frontend/walk/loops/OpenLoops.h"
#include "analysis/frontend/walk/loops/OpenMP.h"
#include "analysis/frontend/walk/loops/Stages.h"
#include "analysis/frontend/walk/loops/TeamBlocks.h"

namespace loopweave::walk {

class Walker {
public:
  Walker(Memory &memory, FixpointState &fixpoint) : evaluator(memory, fixpoint) {}

  void walkRegion();

  Evaluator evaluator;
  Outline outline;
  Scope scope;

  LoopFinder finder{evaluator};
  PragmaReader pragmaReader{evaluator, outline, scope, finder};
  Bindings binder{evaluator, outline, scope};
  FinalValues finalValues{evaluator, outline, binder};
  Attempts attempts{evaluator, outline, scope, finalValues};
  Redirections redirector{evaluator, outline, scope, finalValues};
  Drafter drafter{evaluator, outline, scope, pragmaReader, binder, finalValues, redirector};
  Declarations declarer{evaluator, outline, scope, binder, drafter};

  Blocks blocks{*this};
  Conditions conditionals{*this};
  HeaderReader headerReader{*this};
  Inductions inductions{*this};
  Domains domains{*this};
  Loops loopModeller{*this};
  OpenLoops openLoops{*this};
  OpenMPLoops openmp{*this};
  TeamBlocks teams{*this};
  Stages stages{*this};
};

} // namespace loopweave::walk
