// The built-in operators, and the conditions that are made of them.
#pragma once

#include "analysis/frontend/walk/operations/Accesses.h"
#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/operations/Comparisons.h"
#include "analysis/frontend/walk/operations/Pointers.h"
#include "analysis/frontend/walk/state/Branches.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Calls;
class Casts;
class Dispatcher;
class Evaluator;

class Operators {
public:
  explicit Operators(Evaluator &evaluator);

  Value evaluateUnary(const clang::UnaryOperator *operation);
  Value evaluateBinary(const clang::BinaryOperator *operation);
  Truth test(const clang::Expr *condition);
  Value update(const clang::Expr *lvalue, const Value &pointer, bool yieldsOld,
               const std::function<Value(Value)> &change);

private:
  Value evaluateFusion(const clang::BinaryOperator *sum, const Fusion &fusion);
  Truth testComparison(const clang::BinaryOperator *comparison);
  void narrowReal(Truth &truth, const clang::Expr *operand, bool isBelowIfYes, const RealRange &other);

  Memory &memory;
  clang::ASTContext &context;
  ProgramPoint &point;
  Branches &branches;
  Arithmetic &arithmetic;
  Pointers &pointers;
  Comparisons &comparisons;
  Accesses &accesses;
  Dispatcher &expressions;
  Casts &casts;
  Calls &calls;
  Environment &environment;
};

} // namespace loopweave::walk
