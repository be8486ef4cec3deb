// What a name, `this` or the captures of a lambda stand for.
#pragma once

#include "analysis/frontend/walk/operations/Accesses.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/Mentions.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Dispatcher;
class Evaluator;
class Initializers;

class NameLookup {
public:
  explicit NameLookup(Evaluator &evaluator);

  Value evaluateName(const clang::DeclRefExpr *reference);
  Value evaluateOuter(const clang::VarDecl &variable, const clang::Expr *at);
  Value evaluateThis(const clang::Expr *expression);
  Value evaluateLambda(const clang::LambdaExpr *lambda);

private:
  void keepCopyApart(const clang::VarDecl &variable, const clang::Expr *lambda);

  Memory &memory;
  FixpointState &fixpoint;
  CallStack &stack;
  Recorder &recorder;
  Environment &environment;
  Mentions &mentions;
  Accesses &accesses;
  Initializers &initializers;
  Dispatcher &expressions;
};

} // namespace loopweave::walk
