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
  /// If it `reads`, the choice is between lvalues, and each is read where it stands.
  Value evaluateChoice(const clang::AbstractConditionalOperator *choice, bool reads);
  Truth test(const clang::Expr *condition);
  Value update(const clang::Expr *lvalue, const Value &pointer, bool yieldsOld,
               const std::function<Value(Value)> &change);

private:
  /// What the condition of a `?:` that is being evaluated says of a floating-point expression.
  struct Tested {
    const clang::Expr *operand;
    int frame;
    RealRange range;
  };

  Value evaluateFusion(const clang::BinaryOperator *sum, const Fusion &fusion);
  Truth testComparison(const clang::BinaryOperator *comparison);
  void narrowReal(Truth &truth, const clang::Expr *operand, const RealRange &range, bool isBelowIfYes, bool isStrict,
                  const RealRange &other);
  std::optional<RealRange> testedRange(const clang::Expr *expression) const;

  Memory &memory;
  clang::ASTContext &context;
  ProgramPoint &point;
  CallStack &stack;
  Branches &branches;
  Arithmetic &arithmetic;
  Pointers &pointers;
  Comparisons &comparisons;
  Accesses &accesses;
  Dispatcher &expressions;
  Casts &casts;
  Calls &calls;
  Environment &environment;
  std::vector<Tested> tested;
};

} // namespace loopweave::walk
