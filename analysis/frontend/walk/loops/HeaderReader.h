// Finds the counter of a loop, its first value and its step.
#pragma once

#include "analysis/frontend/walk/drafting/Declarations.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/frontend/walk/loops/LoopHeader.h"

namespace loopweave::walk {

class Blocks;
class Walker;

class HeaderReader {
public:
  explicit HeaderReader(Walker &walker);

  Obstacle readHeader(const clang::Stmt *loop, LoopHeader &header);

private:
  Obstacle takeApart(const clang::Stmt *loop, LoopHeader &header);
  Obstacle findStep(LoopHeader &header, const clang::VarDecl &counter);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  CallStack &stack;
  Assumptions &assumptions;
  Environment &environment;
  Pointers &pointers;
  Recurrences &recurrences;
  Dispatcher &expressions;
  Operators &operators;
  Executor &executor;
  Evaluator &evaluator;
  Declarations &declarer;
  Blocks &blocks;
};

} // namespace loopweave::walk
