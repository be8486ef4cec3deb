// The loops that stay inside one statement. Their bodies run once, for any iteration.
#pragma once

#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/operations/Recurrences.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/Branches.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/Mentions.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Dispatcher;
class Evaluator;
class Executor;
class Operators;

class InnerLoops {
public:
  explicit InnerLoops(Evaluator &evaluator);

  void executeLoop(const clang::Stmt *loop);

private:
  Polynomial anyIteration(const clang::Expr *condition, const std::map<int, std::pair<Value, Polynomial>> &stepping);
  bool runToEnd(const clang::Expr *condition, const std::vector<const clang::Stmt *> &body, const clang::Expr *next);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  clang::ASTContext &context;
  ProgramPoint &point;
  CallStack &stack;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  Mentions &mentions;
  Branches &branches;
  Arithmetic &arithmetic;
  Recurrences &recurrences;
  Dispatcher &expressions;
  Operators &operators;
  Executor &executor;
};

} // namespace loopweave::walk
