// Calls whose loops join the region.
#pragma once

#include "analysis/frontend/walk/drafting/Attempts.h"
#include "analysis/frontend/walk/drafting/Bindings.h"
#include "analysis/frontend/walk/drafting/Declarations.h"
#include "analysis/frontend/walk/drafting/Drafter.h"
#include "analysis/frontend/walk/drafting/LoopFinder.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

class Blocks;
class Walker;

class Stages {
public:
  explicit Stages(Walker &walker);

  /// Runs as a stage the call whose value the statement uses, if it has one.
  void stageInside(const clang::Stmt *statement);
  void declareResult(const clang::ReturnStmt &exit);
  /// The same for a call whose value nothing uses.
  Obstacle stageDiscarded(const clang::CallExpr *call, const clang::FunctionDecl &callee);

private:
  Obstacle attemptStage(const clang::CallExpr *call, const clang::FunctionDecl &callee);
  Obstacle stage(const clang::CallExpr *call, const clang::FunctionDecl &callee);
  void walkBody(const clang::FunctionDecl &callee);
  bool needsNoDeclaration(const Declarator &declarator, const Initial &initial);

  Memory &memory;
  CallStack &stack;
  Environment &environment;
  Dispatcher &expressions;
  Calls &calls;
  Evaluator &evaluator;
  Outline &outline;
  Scope &scope;
  LoopFinder &finder;
  PragmaReader &pragmaReader;
  Bindings &binder;
  Attempts &attempts;
  Drafter &drafter;
  Declarations &declarer;
  Blocks &blocks;
  std::set<const clang::Expr *> discarded;
};

} // namespace loopweave::walk
