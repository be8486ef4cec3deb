// Evaluates an expression on symbols, and hands each kind to the part that knows it.
#pragma once

#include "analysis/frontend/walk/operations/Accesses.h"
#include "analysis/frontend/walk/operations/Comparisons.h"
#include "analysis/frontend/walk/operations/Pointers.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/Mentions.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Assertions;
class Calls;
class Casts;
class Containers;
class Evaluator;
class Executor;
class NameLookup;
class Operators;

class Dispatcher {
public:
  explicit Dispatcher(Evaluator &evaluator);

  Value evaluate(const clang::Expr *expression);
  Value read(const clang::Expr *expression);
  Value temporary(const clang::Expr *expression, Value value);
  /// The lvalue is being evaluated only to be loaded.
  bool isReadAtOnce(const clang::Expr *lvalue) const { return lvalue == readAtOnce; }
  bool usesFloatingPoint() const { return sawFloatingPoint; }

private:
  Value dispatch(const clang::Expr *expression);
  Value evaluateMember(const clang::MemberExpr *member);
  Value evaluateList(const clang::Expr *list, llvm::ArrayRef<clang::Expr *> values);
  Value evaluateOpaque(const clang::Expr *expression);

  Memory &memory;
  clang::ASTContext &context;
  ProgramPoint &point;
  CallStack &stack;
  Recorder &recorder;
  Environment &environment;
  Mentions &mentions;
  Pointers &pointers;
  Comparisons &comparisons;
  Accesses &accesses;
  NameLookup &lookup;
  Casts &casts;
  Operators &operators;
  Assertions &assertions;
  Executor &executor;
  Calls &calls;
  Containers &containers;
  const clang::Expr *readAtOnce = nullptr;
  bool sawFloatingPoint = false;
  long steps = 0;
  int nesting = 0;
};

} // namespace loopweave::walk
