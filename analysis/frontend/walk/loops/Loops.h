// Models one loop, and walks its body.
#pragma once

#include "analysis/frontend/walk/drafting/Attempts.h"
#include "analysis/frontend/walk/drafting/Bindings.h"
#include "analysis/frontend/walk/drafting/Declarations.h"
#include "analysis/frontend/walk/drafting/Drafter.h"
#include "analysis/frontend/walk/drafting/FinalValues.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/drafting/PragmaReader.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/frontend/walk/loops/LoopHeader.h"

namespace loopweave::walk {

class Blocks;
class Domains;
class HeaderReader;
class Inductions;
class OpenMPLoops;
class Walker;

class Loops {
public:
  explicit Loops(Walker &walker);

  Obstacle loop(const clang::Stmt *statement, const clang::OMPExecutableDirective *directive);

private:
  void noteEntry(LoopHeader &header);
  Obstacle walkBody(const LoopHeader &header, const Value &counter);
  Obstacle walkStep(const LoopHeader &header, const Value &counter);
  Obstacle rangeBody(const clang::CXXForRangeStmt &range, const std::string &index);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  CallStack &stack;
  Assumptions &assumptions;
  Environment &environment;
  Divisions &divisions;
  Arithmetic &arithmetic;
  Recurrences &recurrences;
  Dispatcher &expressions;
  Evaluator &evaluator;
  Outline &outline;
  Scope &scope;
  PragmaReader &pragmaReader;
  Bindings &binder;
  FinalValues &finalValues;
  Attempts &attempts;
  Drafter &drafter;
  Declarations &declarer;
  Blocks &blocks;
  HeaderReader &headerReader;
  Inductions &inductions;
  Domains &domains;
  OpenMPLoops &openmp;
};

} // namespace loopweave::walk
