// Ties the pragmas to what has been modelled under them, and refuses the loops that they need and cannot have.
#pragma once

#include "analysis/frontend/walk/drafting/LoopFinder.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

/// `Pragma::blockLast` until the block is closed that holds its stages: the next one, or the next outside all calls.
constexpr int OpenBlock = -1, CallersBlock = -2;

class PragmaReader {
public:
  PragmaReader(Evaluator &evaluator, Outline &outline, Scope &scope, LoopFinder &finder);

  void addPragmas(const clang::Stmt *statement, int loop, int first);
  void checkHiddenLoops(const clang::Stmt *statement, const Obstacle &why);

private:
  std::string inCallersTerms(const std::string &name);
  void readOperands(const PragmaSyntax &line, Directive &directive);
  void assume(const clang::Expr *condition);
  void specialize(const Directive &directive, const clang::Expr *condition);
  std::string parameterFor(const Directive &directive, const clang::Expr *size);

  Memory &memory;
  FixpointState &fixpoint;
  ProgramPoint &point;
  CallStack &stack;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  Operators &operators;
  Evaluator &evaluator;
  Outline &outline;
  Scope &scope;
  LoopFinder &finder;
};

} // namespace loopweave::walk
