// What becomes of a variable that is declared or assigned between the loops. In order of preference it is
//  1. a binding, whose declaration is repeated before each statement that uses it;
//  2. substituted: each statement gets a copy with the value that it has there, as a formula;
//  3. a variable of the model, whose declaration is a statement;
//  4. an array of the model, whose memory the schedule provides;
//  5. tied into one statement with all that follows it in its block.
#pragma once

#include "analysis/frontend/walk/drafting/Bindings.h"
#include "analysis/frontend/walk/drafting/Drafter.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

/// What a variable starts with.
struct Initial {
  Draft draft;
  Trace trace;
  Value value;
  bool namesVariables = false; ///< Its text names a local or a changing scalar, so it cannot be repeated.
};

class Declarations {
public:
  Declarations(Evaluator &evaluator, Outline &outline, Scope &scope, Bindings &binder, Drafter &drafter);

  Obstacle declareAll(const clang::DeclStmt *statement);
  Initial evaluateInitial(const Declarator &declarator);
  Obstacle declare(const Declarator &declarator, Initial initial);
  /// Makes a local that holds the value of an expression, and returns its object.
  int keepValue(const clang::Expr &value, clang::QualType type, const std::string &hint);

private:
  bool declareBuffer(const Declarator &declarator, const Initial &initial);
  void declareLocal(const Declarator &declarator, Initial initial, int object);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  CallStack &stack;
  Environment &environment;
  Accesses &accesses;
  Executor &executor;
  Evaluator &evaluator;
  Outline &outline;
  Scope &scope;
  Bindings &binder;
  Drafter &drafter;
};

} // namespace loopweave::walk
