// Runs the statements inside one statement of the model.
#pragma once

#include "analysis/frontend/walk/operations/Comparisons.h"
#include "analysis/frontend/walk/state/Branches.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/Hooks.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Assertions;
class Calls;
class Dispatcher;
class Evaluator;
class InnerLoops;
class Operators;

class Executor {
public:
  explicit Executor(Evaluator &evaluator);

  void execute(const std::vector<const clang::Stmt *> &statements);
  void execute(const clang::Stmt *statement);
  void executeDeclaration(const clang::VarDecl &variable, const clang::Stmt *at);
  /// Makes the hidden variables of a structured binding.
  void declareParts(const clang::DecompositionDecl &group);
  /// What a variable starts with; for a reference, a pointer.
  Value initialValue(const clang::VarDecl &variable, const clang::Expr *initializer);

private:
  void executeIf(const clang::IfStmt *choice);
  void executeOutcome(const clang::Expr *condition, bool outcome, const std::vector<const clang::Stmt *> &code);
  void executeSwitch(const clang::SwitchStmt *choice);
  void executeTry(const clang::CXXTryStmt *attempt);
  void markReduction(const clang::Stmt *statement, std::size_t firstTouch);

  Memory &memory;
  FixpointState &fixpoint;
  clang::ASTContext &context;
  ProgramPoint &point;
  CallStack &stack;
  Recorder &recorder;
  Environment &environment;
  Branches &branches;
  Comparisons &comparisons;
  Dispatcher &expressions;
  Operators &operators;
  Assertions &assertions;
  InnerLoops &innerLoops;
  Calls &calls;
  Assumptions &assumptions;
  Hooks &hooks;
};

} // namespace loopweave::walk
